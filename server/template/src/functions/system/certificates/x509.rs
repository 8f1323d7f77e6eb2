//! Certificates, with the fields and extensions that Helm gives them, in the same order.

use std::net::IpAddr;

use rand::RngExt;
use sha1::Sha1;
use sha2::{Digest, Sha256};
use values::{List, Problem, Result, Text, Value};
use x509_cert::Certificate;
use x509_cert::der::asn1::{Any, Ia5String, OctetString, PrintableStringRef, UintRef};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::{rfc4519, rfc5280};
use x509_cert::der::{self, Decode, Encode, Tag, TagNumber};
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    AuthorityKeyIdentifier, BasicConstraints, ExtendedKeyUsage, KeyUsage, KeyUsages,
    SubjectAltName, SubjectKeyIdentifier,
};
use x509_cert::spki::SubjectPublicKeyInfoOwned;

use super::key::{Fallible, PrivateKey, Signer};
use super::{read_pem, stand_in, write_pem};
use crate::Runtime;
use crate::time::{Duration, Location, Time};

const LABEL: &str = "CERTIFICATE";
const USUAL_LENGTH: usize = 800;

/// What a certificate is to say.
pub struct Request {
    name: String,
    alternative_names: Vec<GeneralName>,
    days: i64,
    is_authority: bool,
}

/// What an authority's certificate passes on to those that it signs.
pub struct Issuer {
    name: Vec<u8>,
    key_identifier: Option<OctetString>,
    public_key: SubjectPublicKeyInfoOwned,
}

impl Issuer {
    pub fn read(text: &[u8]) -> Result<Issuer> {
        let decode = |der| -> der::Result<Issuer> {
            let certificate = Certificate::from_der(der)?;
            let content = certificate.tbs_certificate();
            let identifier = content.get_extension::<SubjectKeyIdentifier>()?;
            Ok(Issuer {
                name: content.subject().to_der()?,
                key_identifier: identifier.map(|(_, identifier)| identifier.0),
                public_key: content.subject_public_key_info().clone(),
            })
        };
        let block = read_pem("certificate", text)?;
        decode(block.contents())
            .map_err(|_| format!("this `{}` block is not a valid certificate", block.tag()).into())
    }
}

impl Request {
    pub fn authority(name: &Text, days: isize) -> Result<Request> {
        let name = str::from_utf8(name).map_err(|_| format!("the name {name:?} is not UTF-8"))?;
        Ok(Request {
            name: name.into(),
            alternative_names: Vec::new(),
            days: days as i64,
            is_authority: true,
        })
    }

    pub fn leaf(name: &Text, ips: &List, dns_names: &List, days: isize) -> Result<Request> {
        let mut alternative_names = general_names(dns_names, "a DNS name in ASCII", |text| {
            Ia5String::new(text).ok().map(GeneralName::DnsName)
        })?;
        alternative_names.extend(general_names(ips, "an IP address", |text| {
            Some(text.lossy().parse::<IpAddr>().ok()?.to_canonical().into())
        })?);
        Ok(Request { alternative_names, is_authority: false, ..Request::authority(name, days)? })
    }

    /// Gives a certificate for `key` in PEM. Without an issuer it is its own.
    pub fn sign(
        &self,
        runtime: &Runtime,
        key: &PrivateKey,
        issuer: Option<&Issuer>,
        issuer_key: &PrivateKey,
    ) -> Result<String> {
        let (subject, signer) = (key.signer()?, issuer_key.signer()?);
        if issuer.zip(signer).is_some_and(|(issuer, signer)| issuer.public_key != signer.public_key)
        {
            return Err("the authority's key does not belong to its certificate".into());
        }
        runtime.count_slow_call()?;
        let (Some(subject), Some(signer), false) = (subject, signer, runtime.stands_in()) else {
            return stand_in::pem(runtime, LABEL, USUAL_LENGTH);
        };
        let der = self.encode(runtime, &subject.public_key, issuer, signer);
        Ok(write_pem(LABEL, &der.map_err(|error| format!("cannot make the certificate: {error}"))?))
    }

    /// The layout is that of RFC 5280, section 4.1.
    fn encode(
        &self,
        runtime: &Runtime,
        public_key: &SubjectPublicKeyInfoOwned,
        issuer: Option<&Issuer>,
        signer: &Signer,
    ) -> Fallible<Vec<u8>> {
        const VERSION_3: u8 = 2;
        let explicit =
            |number| Tag::ContextSpecific { constructed: true, number: TagNumber(number) };
        let mut random = runtime.randomness()?;
        let now = Time::now(runtime.chance()).shown_in(Location::Utc);
        let name = self.encoded_name()?;
        let issuer = issuer.filter(|issuer| issuer.name != name);
        let content = wrap(
            Tag::Sequence,
            &[
                wrap(explicit(0), &[VERSION_3.to_der()?])?,
                UintRef::new(&random.random::<[u8; 16]>())?.to_der()?,
                signer.algorithm.to_der()?,
                issuer.map_or(&name, |issuer| &issuer.name).clone(),
                wrap(
                    Tag::Sequence,
                    &[encode_time(&now)?, encode_time(&now.plus(Duration::DAY.times(self.days)))?],
                )?,
                name,
                public_key.to_der()?,
                wrap(explicit(3), &[self.extensions(runtime, public_key, issuer)?.to_der()?])?,
            ],
        )?;
        let signature = (signer.sign)(&mut random, &content)?;
        Ok(wrap(Tag::Sequence, &[content, signer.algorithm.to_der()?, signature.to_der()?])?)
    }

    fn encoded_name(&self) -> der::Result<Vec<u8>> {
        if self.name.is_empty() {
            return wrap(Tag::Sequence, &[]);
        }
        let text = PrintableStringRef::new(&self.name)
            .map_or_else(|_| self.name.to_der(), |text| text.to_der());
        let attribute = wrap(Tag::Sequence, &[rfc4519::CN.to_der()?, text?])?;
        wrap(Tag::Sequence, &[wrap(Tag::Set, &[attribute])?])
    }

    fn extensions(
        &self,
        runtime: &Runtime,
        public_key: &SubjectPublicKeyInfoOwned,
        issuer: Option<&Issuer>,
    ) -> der::Result<Vec<Extension>> {
        let mut usages = KeyUsages::DigitalSignature | KeyUsages::KeyEncipherment;
        if self.is_authority {
            usages |= KeyUsages::KeyCertSign;
        }
        let purposes = vec![rfc5280::ID_KP_SERVER_AUTH, rfc5280::ID_KP_CLIENT_AUTH];
        let mut extensions = vec![
            extension(true, KeyUsage(usages))?,
            extension(false, ExtendedKeyUsage(purposes))?,
            extension(true, BasicConstraints { ca: self.is_authority, path_len_constraint: None })?,
        ];
        if self.is_authority {
            let bytes = public_key.subject_public_key.raw_bytes();
            let digest = match runtime.dialect.sha256_key_identifiers {
                true => OctetString::new(&Sha256::digest(bytes)[..20]),
                false => OctetString::new(&Sha1::digest(bytes)[..]),
            };
            extensions.push(extension(false, SubjectKeyIdentifier(digest?))?);
        }
        if let key_identifier @ Some(_) = issuer.and_then(|issuer| issuer.key_identifier.clone()) {
            let identifier = AuthorityKeyIdentifier { key_identifier, ..Default::default() };
            extensions.push(extension(false, identifier)?);
        }
        if !self.alternative_names.is_empty() {
            let names = SubjectAltName(self.alternative_names.clone());
            extensions.push(extension(self.name.is_empty(), names)?);
        }
        Ok(extensions)
    }
}

fn general_names(
    list: &List,
    wanted: &str,
    convert: fn(&Text) -> Option<GeneralName>,
) -> Result<Vec<GeneralName>> {
    let convert = |item: &Value| match item.as_text() {
        Some(text) => {
            convert(text).ok_or_else(|| Problem::new(format!("{text:?} is not {wanted}")))
        }
        None => Err(format!("expected {wanted} as a string, got {}", item.type_name()).into()),
    };
    list.items().iter().map(convert).collect()
}

fn extension<E: AssociatedOid + Encode>(critical: bool, content: E) -> der::Result<Extension> {
    Ok(Extension { extn_id: E::OID, critical, extn_value: OctetString::new(content.to_der()?)? })
}

fn encode_time(time: &Time) -> der::Result<Vec<u8>> {
    match time.reading().year {
        1950..2050 => wrap(Tag::UtcTime, &[time.format(b"060102150405Z")]),
        _ => wrap(Tag::GeneralizedTime, &[time.format(b"20060102150405Z")]),
    }
}

fn wrap(tag: Tag, parts: &[Vec<u8>]) -> der::Result<Vec<u8>> {
    Any::new(tag, parts.concat())?.to_der()
}
