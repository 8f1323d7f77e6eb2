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
                interval: {type: string, pattern: '^\d+[smh]$'}
                word: {type: string, pattern: '[[:upper:]]\Q.\E'}
                share: {x-kubernetes-int-or-string: true, pattern: '^\d+%$', maximum: 10}
                count: {type: integer, minimum: 1, maximum: 5}
                ratio: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1, exclusiveMaximum: true}
                code: {type: string, minLength: 2, maxLength: 3}
                pair: {type: array, minItems: 1, maxItems: 2, items: {type: integer, minimum: 0}}
                few: {type: object, minProperties: 1, maxProperties: 2, additionalProperties: {type: string}}
                single:
                  type: object
                  minProperties: 1
                  maxProperties: 1
                  properties: {a: {type: string, default: a}, b: {type: string}}
