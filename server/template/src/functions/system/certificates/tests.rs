//! Real keys here are for the fast algorithms, and are made anew by each run.

use p256::ecdsa::signature::Verifier;
use p256::ecdsa::{DerSignature, VerifyingKey};
use p256::pkcs8::DecodePublicKey;
use values::Dialect;
use x509_cert::Certificate;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    AuthorityKeyIdentifier, BasicConstraints, SubjectAltName, SubjectKeyIdentifier,
};

use crate::Chance;
use crate::testing::{check, check_fails, render, render_as};

const AUTHORITY: &str = r#"{{ $ca := genCAWithKey "root" 9 (genPrivateKey "ecdsa") }}"#;

fn render_stable(source: &str) -> String {
    render_as(Dialect::HELM_4, Chance::Stable, source).unwrap()
}

#[test]
fn an_authority_signs_a_certificate_for_its_names() {
    let leaf = r#"genSignedCertWithKey "*.a" (list "::ffff:10.0.0.1") (list "b") 2 $ca (genPrivateKey "ed25519")"#;
    let chain = render(&format!("{AUTHORITY}{{{{ $ca.Cert }}}}{{{{ ({leaf}).Cert }}}}")).unwrap();
    let blocks = pem::parse_many(chain).unwrap();
    let [root, leaf] =
        [0, 1].map(|position| Certificate::from_der(blocks[position].contents()).unwrap());
    let signature = DerSignature::from_bytes(leaf.signature().raw_bytes()).unwrap();
    let (root, leaf) = (root.tbs_certificate(), leaf.tbs_certificate());

    let root_key = root.subject_public_key_info().to_der().unwrap();
    let root_key = VerifyingKey::from_public_key_der(&root_key).unwrap();
    root_key.verify(&leaf.to_der().unwrap(), &signature).unwrap();

    assert_eq!([leaf.issuer(), leaf.subject()].map(ToString::to_string), ["CN=root", "CN=*.a"]);
    let is_authority =
        [root, leaf].map(|one| one.get_extension::<BasicConstraints>().unwrap().unwrap().1.ca);
    assert_eq!(is_authority, [true, false]);
    let (_, own) = root.get_extension::<SubjectKeyIdentifier>().unwrap().unwrap();
    let (_, named) = leaf.get_extension::<AuthorityKeyIdentifier>().unwrap().unwrap();
    assert_eq!(named.key_identifier, Some(own.0));

    let (_, SubjectAltName(names)) = leaf.get_extension().unwrap().unwrap();
    let [GeneralName::DnsName(name), GeneralName::IpAddress(ip)] = &names[..] else {
        panic!("{names:?}")
    };
    assert_eq!((name.as_str(), ip.as_bytes()), ("b", &[10, 0, 0, 1][..]));
    let [from, to] =
        [leaf.validity().not_before, leaf.validity().not_after].map(|time| time.to_unix_duration());
    assert_eq!((to - from).as_secs(), 2 * 24 * 60 * 60);
}

#[test]
fn a_given_key_comes_back_unchanged() {
    for algorithm in ["ecdsa", "ed25519"] {
        let key = format!("{{{{ $key := genPrivateKey {algorithm:?} }}}}");
        check(
            &(key + r#"{{ eq $key (genSelfSignedCertWithKey "a" nil nil 1 $key).Key }}"#),
            "true",
        );
    }
}

#[test]
fn unusable_input_says_what_is_wrong() {
    for (call, why) in [
        (r#"genSelfSignedCert "a" (list "b") nil 1"#, r#""b" is not an IP address"#),
        (r#"genSelfSignedCert "a" nil (list 1) 1"#, "got int"),
        (r#"genCAWithKey "a" 1 "junk""#, "not PEM text"),
        (r#"genCAWithKey "a" 1 $ca.Cert"#, "not a usable private key"),
        (r#"buildCustomCert $ca.Cert $ca.Key"#, "not in base64"),
        (r#"buildCustomCert (b64enc $ca.Key) (b64enc $ca.Key)"#, "not a valid certificate"),
        (
            r#"genSignedCertWithKey "a" nil nil 1 (buildCustomCert (b64enc $ca.Cert) (genPrivateKey "ecdsa" | b64enc)) $ca.Key"#,
            "does not belong",
        ),
    ] {
        check_fails(&format!("{AUTHORITY}{{{{ {call} }}}}"), why);
    }
}

#[test]
fn stand_ins_repeat_and_work_together() {
    let source = r#"{{ $ca := genCA "a" 1 }}{{ $ca = buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key) }}
        {{- $leaf := genSignedCertWithKey "b" nil nil 1 $ca (genPrivateKey "rsa") }}{{ $leaf.Cert }}{{ $leaf.Key }}"#;
    let rendered = render_stable(source);
    assert_eq!(rendered, render_stable(source));
    assert_eq!(rendered.matches("-----\nThisIsAStandIn").count(), 2);
    let blocks = pem::parse_many(rendered).unwrap();
    assert_eq!(
        blocks.iter().map(pem::Pem::tag).collect::<Vec<_>>(),
        ["CERTIFICATE", "RSA PRIVATE KEY"]
    );
}

#[test]
fn a_real_render_refuses_a_stand_in() {
    let key = render_stable(r#"{{ genPrivateKey "ecdsa" }}"#);
    check_fails(&format!(r#"{{{{ genCAWithKey "a" 1 `{key}` }}}}"#), "not a usable private key");
}
