apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
    - {name: v1beta1, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            metadata: {type: object}
            spec:
              type: object
              required: [size, colour]
              properties:
                size: {type: integer}
                colour: {type: string, enum: [red, blue], default: red}
                port: {x-kubernetes-int-or-string: true}
                tags: {type: array, items: {type: string}}
                limits: {type: object, additionalProperties: {type: number}}
                bare: {type: object}
                notes: {type: array, items: {type: string, nullable: true}}
                free:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    fixed: {type: object, properties: {a: {type: string}}}
                inner:
                  type: object
                  x-kubernetes-embedded-resource: true
                  properties: {data: {type: string}}
