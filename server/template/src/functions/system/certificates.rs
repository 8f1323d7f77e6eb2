//! Functions that make private keys and TLS certificates.

mod key;
mod x509;

use std::cell::Cell;
use std::rc::Rc;

use bstr::ByteSlice;
use values::{Field, List, Problem, Record, Result, Text, Value};

use super::encodings::decode_base64;
use super::methods::returned_records;
use super::stand_in;
use crate::Runtime;
use crate::function::{Argument, Function, Type, function};
use key::{Algorithm, PrivateKey};
use x509::{Issuer, Request};

pub const FUNCTIONS: &[Function] = &[
    function!("genPrivateKey" => private_key(runtime, algorithm), "A new private key in PEM, for `rsa`, `dsa`, `ecdsa` or `ed25519`."),
    function!("genCA" => authority(runtime, name, days), "A new certificate authority, with the fields `.Cert` and `.Key` in PEM."),
    function!("genCAWithKey" => authority_with_key(runtime, name, days, key), "Like `genCA`, for a given private key."),
    function!("genSelfSignedCert" => self_signed(runtime, name, ips, dns_names, days), "A new key and a certificate that it signs itself, as `.Key` and `.Cert`."),
    function!("genSelfSignedCertWithKey" => self_signed_with_key(runtime, name, ips, dns_names, days, key), "Like `genSelfSignedCert`, for a given private key."),
    function!("genSignedCert" => signed(runtime, name, ips, dns_names, days, authority), "A new key and a certificate that the authority signs, as `.Key` and `.Cert`."),
    function!("genSignedCertWithKey" => signed_with_key(runtime, name, ips, dns_names, days, authority, key), "Like `genSignedCert`, for a given private key."),
    function!("buildCustomCert" => from_base64(runtime, certificate, key), "Pairs a certificate with its key, both PEM in base64, so that they can act as an authority."),
];

fn private_key(runtime: &Runtime, algorithm: &[u8]) -> Result<Vec<u8>> {
    let algorithm = match algorithm {
        b"" | b"rsa" => Algorithm::Rsa { bits: 4096 },
        b"dsa" => Algorithm::Dsa,
        b"ecdsa" => Algorithm::Ecdsa,
        b"ed25519" => Algorithm::Ed25519,
        // Helm gives these words in place of the key.
        unknown => return Ok([b"Unknown type ", unknown].concat()),
    };
    Ok(PrivateKey::generate(runtime, algorithm)?.pem.into())
}

fn authority(runtime: &Runtime, name: &Text, days: isize) -> Result<Pair> {
    issue(runtime, Request::authority(name, days)?, None, None)
}

fn authority_with_key(runtime: &Runtime, name: &Text, days: isize, key: &[u8]) -> Result<Pair> {
    issue(runtime, Request::authority(name, days)?, None, Some(key))
}

fn self_signed(
    runtime: &Runtime,
    name: &Text,
    ips: List,
    dns_names: List,
    days: isize,
) -> Result<Pair> {
    issue(runtime, Request::leaf(name, &ips, &dns_names, days)?, None, None)
}

fn self_signed_with_key(
    runtime: &Runtime,
    name: &Text,
    ips: List,
    dns_names: List,
    days: isize,
    key: &[u8],
) -> Result<Pair> {
    issue(runtime, Request::leaf(name, &ips, &dns_names, days)?, None, Some(key))
}

fn signed(
    runtime: &Runtime,
    name: &Text,
    ips: List,
    dns_names: List,
    days: isize,
    authority: &Pair,
) -> Result<Pair> {
    issue(runtime, Request::leaf(name, &ips, &dns_names, days)?, Some(authority), None)
}

fn signed_with_key(
    runtime: &Runtime,
    name: &Text,
    ips: List,
    dns_names: List,
    days: isize,
    authority: &Pair,
    key: &[u8],
) -> Result<Pair> {
    issue(runtime, Request::leaf(name, &ips, &dns_names, days)?, Some(authority), Some(key))
}

/// Without an authority the certificate signs itself, and without a key it gets a new one.
fn issue(
    runtime: &Runtime,
    request: Request,
    authority: Option<&Pair>,
    key: Option<&[u8]>,
) -> Result<Pair> {
    if key.is_some() {
        return sign(runtime, request, authority, key);
    }
    // Many charts make an authority at the top of a file, and use it only in a branch.
    let (pair, is_read) = runtime.putting_off(|| sign(runtime, request, authority, None))?;
    Ok(Pair { is_read, ..pair })
}

fn sign(
    runtime: &Runtime,
    request: Request,
    authority: Option<&Pair>,
    key: Option<&[u8]>,
) -> Result<Pair> {
    let authority = authority.map(|pair| pair.open(runtime)).transpose()?;
    let key = match key {
        Some(pem) => PrivateKey::read(runtime, pem)?,
        None => PrivateKey::generate(runtime, Algorithm::Rsa { bits: 2048 })?,
    };
    let certificate = match &authority {
        Some((issuer, issuer_key)) => request.sign(runtime, &key, issuer.as_ref(), issuer_key),
        None => request.sign(runtime, &key, None, &key),
    };
    Ok(Pair::new(certificate?, key.pem))
}

fn from_base64(runtime: &Runtime, certificate: &[u8], key: &[u8]) -> Result<Pair> {
    let decode = |what, encoded| {
        decode_base64(encoded).map_err(|_| {
            Problem::new(format!("the {what} is not in base64"))
                .help("pass PEM text through `b64enc`")
        })
    };
    let pair = Pair::new(decode("certificate", certificate)?, decode("key", key)?);
    pair.open(runtime).and(Ok(pair))
}

/// A certificate and its private key, both in PEM.
struct Pair {
    fields: [Field; 2],
    /// For one that a rehearsal left out, which does no harm until a template looks at it.
    is_read: Option<Rc<Cell<bool>>>,
}

returned_records!(Pair);

impl Pair {
    fn new(certificate: impl Into<Text>, key: impl Into<Text>) -> Pair {
        let fields = [Field::new("Cert", certificate.into()), Field::new("Key", key.into())];
        Pair { fields, is_read: None }
    }

    /// Reads both parts. A stand-in for the certificate names no issuer.
    fn open(&self, runtime: &Runtime) -> Result<(Option<Issuer>, PrivateKey)> {
        let [certificate, key] = self
            .fields
            .each_ref()
            .map(|field| field.value.as_text().expect("both fields are text"));
        let issuer = (!stand_in::is_pem(runtime, certificate)).then(|| Issuer::read(certificate));
        Ok((issuer.transpose()?, PrivateKey::read(runtime, key)?))
    }
}

impl Record for Pair {
    fn type_name(&self) -> &'static str {
        "sprig.certificate"
    }

    fn fields(&self) -> &[Field] {
        self.is_read.iter().for_each(|flag| flag.set(true));
        &self.fields
    }
}

impl<'a> Argument<'a> for &'a Pair {
    const TYPE: Type = Type::Record("certificate");

    fn accept(value: &'a Value) -> Option<Self> {
        value.as_record()
    }
}

/// The first block in `text`.
fn read_pem(what: &str, text: &[u8]) -> Result<pem::Pem> {
    pem::parse(text).map_err(|_| {
        let fault = if text.contains_str("-----BEGIN ") { "damaged" } else { "not" };
        format!("the {what} is {fault} PEM text").into()
    })
}

fn write_pem(label: &str, contents: &[u8]) -> String {
    let config = pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF);
    pem::encode_config(&pem::Pem::new(label, contents), config)
}

#[cfg(test)]
mod tests;
