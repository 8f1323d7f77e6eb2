//! Private keys: made, read and written in the formats that Helm uses.

use p256::elliptic_curve::Generate;
use rand::RngExt;
use rand::rngs::StdRng;
use rsa::pkcs1::{DecodeRsaPrivateKey, EncodeRsaPrivateKey};
use rsa::pkcs8::{DecodePrivateKey, EncodePrivateKey};
use rsa::signature::{Keypair, RandomizedSigner, Signer as _};
use sha2::Sha256;
use values::{Problem, Result};
use x509_cert::der::asn1::{BitString, UintRef};
use x509_cert::der::{Decode, Encode};
use x509_cert::spki::{
    AlgorithmIdentifierOwned, DynSignatureAlgorithmIdentifier, EncodePublicKey,
    SignatureBitStringEncoding, SubjectPublicKeyInfoOwned,
};

use super::{read_pem, stand_in, write_pem};
use crate::Runtime;

const RSA: &str = "RSA PRIVATE KEY";
const DSA: &str = "DSA PRIVATE KEY";
const EC: &str = "EC PRIVATE KEY";
const PKCS8: &str = "PRIVATE KEY";

/// An error from any of the libraries.
pub type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy)]
pub enum Algorithm {
    Rsa { bits: usize },
    Dsa,
    Ecdsa,
    Ed25519,
}

pub struct PrivateKey {
    pub pem: String,
    ability: Ability,
}

enum Ability {
    Signs(Signer),
    StandsIn,
    /// Go makes DSA keys, but no certificates with them.
    Dsa,
}

pub struct Signer {
    pub public_key: SubjectPublicKeyInfoOwned,
    pub algorithm: AlgorithmIdentifierOwned,
    pub sign: Box<Sign>,
}

type Sign = dyn Fn(&mut StdRng, &[u8]) -> Fallible<BitString>;

/// Makes a key from the `SecretKey` of a curve's crate.
macro_rules! elliptic {
    ($curve:ident, $secret:expr) => {{
        let secret: $curve::SecretKey = $secret;
        let key = $curve::ecdsa::SigningKey::from(&secret);
        PrivateKey::signing(EC, &secret.to_sec1_der()?, key, |key, _, message| {
            key.try_sign(message).map(|signature: $curve::ecdsa::DerSignature| signature)
        })
    }};
}

impl PrivateKey {
    pub fn generate(runtime: &Runtime, algorithm: Algorithm) -> Result<PrivateKey> {
        runtime.count_slow_call()?;
        if !runtime.stands_in() {
            return PrivateKey::draw(&mut runtime.randomness()?, algorithm)
                .map_err(|error| format!("cannot make a key: {error}").into());
        }
        let (label, usual_length) = match algorithm {
            Algorithm::Rsa { bits } => (RSA, bits * 9 / 16 + 40),
            Algorithm::Dsa => (DSA, 855),
            Algorithm::Ecdsa => (EC, 121),
            Algorithm::Ed25519 => (PKCS8, 48),
        };
        Ok(PrivateKey::stand_in(stand_in::pem(runtime, label, usual_length)?))
    }

    pub fn read(runtime: &Runtime, text: &[u8]) -> Result<PrivateKey> {
        let block = read_pem("key", text)?;
        if stand_in::is_pem(runtime, text) {
            return Ok(PrivateKey::stand_in(write_pem(block.tag(), block.contents())));
        }
        PrivateKey::decode(block.tag(), block.contents()).map_err(|_| {
            Problem::new(format!("this `{}` block is not a usable private key", block.tag()))
                .help("pass an unencrypted key for RSA, Ed25519, or ECDSA on P-256, P-384 or P-521")
        })
    }

    /// What the key signs with, or nothing if it is a stand-in.
    pub fn signer(&self) -> Result<Option<&Signer>> {
        match &self.ability {
            Ability::Signs(signer) => Ok(Some(signer)),
            Ability::StandsIn => Ok(None),
            Ability::Dsa => Err(Problem::new("a certificate cannot use a DSA key")
                .help("use a key for `rsa`, `ecdsa` or `ed25519`")),
        }
    }

    fn draw(random: &mut StdRng, algorithm: Algorithm) -> Fallible<PrivateKey> {
        match algorithm {
            Algorithm::Rsa { bits } => PrivateKey::rsa(rsa::PrivateKey::new(random, bits)?),
            Algorithm::Ecdsa => elliptic!(p256, Generate::generate_from_rng(random)),
            Algorithm::Ed25519 => PrivateKey::ed25519(random.random::<[u8; 32]>().into()),
            Algorithm::Dsa => {
                let size = dsa::KeySize::DSA_2048_256;
                let group = dsa::Components::try_generate_from_rng_with_key_size(random, size)?;
                let key = dsa::SigningKey::try_generate_from_rng_with_components(random, group)?;
                let (public, group) = (key.verifying_key(), key.verifying_key().components());
                let version = dsa::BoxedUint::zero();
                let numbers = [&version, group.p(), group.q(), group.g(), public.y(), key.x()];
                let numbers = numbers.map(dsa::BoxedUint::to_be_bytes);
                let numbers: Result<Vec<_>, _> =
                    numbers.iter().map(|bytes| UintRef::new(bytes)).collect();
                PrivateKey::dsa(&numbers?.to_der()?)
            }
        }
    }

    /// Helm writes each key back in the format that it prefers for the algorithm.
    fn decode(label: &str, der: &[u8]) -> Fallible<PrivateKey> {
        macro_rules! on_curve {
            ($curve:ident) => {
                match label {
                    EC => $curve::SecretKey::from_sec1_der(der).ok(),
                    _ => $curve::SecretKey::from_pkcs8_der(der).ok(),
                }
            };
        }
        match label {
            RSA => PrivateKey::rsa(rsa::PrivateKey::from_pkcs1_der(der)?),
            DSA => PrivateKey::dsa(der),
            EC | PKCS8 => {
                if let Some(secret) = on_curve!(p256) {
                    elliptic!(p256, secret)
                } else if let Some(secret) = on_curve!(p384) {
                    elliptic!(p384, secret)
                } else if let Some(secret) = on_curve!(p521) {
                    elliptic!(p521, secret)
                } else if let Ok(key) = rsa::PrivateKey::from_pkcs8_der(der) {
                    PrivateKey::rsa(key)
                } else {
                    PrivateKey::ed25519(ed25519_dalek::SigningKey::from_pkcs8_der(der)?)
                }
            }
            _ => Err("not a private key".into()),
        }
    }

    fn stand_in(pem: String) -> PrivateKey {
        PrivateKey {
            ability: if pem.contains(DSA) { Ability::Dsa } else { Ability::StandsIn },
            pem,
        }
    }

    fn dsa(der: &[u8]) -> Fallible<PrivateKey> {
        Vec::<UintRef>::from_der(der)?;
        Ok(PrivateKey { pem: write_pem(DSA, der), ability: Ability::Dsa })
    }

    fn rsa(key: rsa::PrivateKey) -> Fallible<PrivateKey> {
        let der = key.to_pkcs1_der()?;
        let key = rsa::pkcs1v15::SigningKey::<Sha256>::new(key);
        PrivateKey::signing(RSA, der.as_bytes(), key, RandomizedSigner::try_sign_with_rng)
    }

    fn ed25519(key: ed25519_dalek::SigningKey) -> Fallible<PrivateKey> {
        // Helm writes the first form of PKCS #8, which leaves out the public key.
        let secret =
            ed25519_dalek::pkcs8::KeypairBytes { secret_key: key.to_bytes(), public_key: None };
        PrivateKey::signing(PKCS8, secret.to_pkcs8_der()?.as_bytes(), key, |key, _, message| {
            key.try_sign(message)
        })
    }

    fn signing<K, S>(
        label: &str,
        der: &[u8],
        key: K,
        sign: fn(&K, &mut StdRng, &[u8]) -> rsa::signature::Result<S>,
    ) -> Fallible<PrivateKey>
    where
        K: Keypair<VerifyingKey: EncodePublicKey> + DynSignatureAlgorithmIdentifier + 'static,
        S: SignatureBitStringEncoding + 'static,
    {
        let signer = Signer {
            public_key: SubjectPublicKeyInfoOwned::from_key(&key.verifying_key())?,
            algorithm: key.signature_algorithm_identifier()?,
            sign: Box::new(move |random, message| Ok(sign(&key, random, message)?.to_bitstring()?)),
        };
        Ok(PrivateKey { pem: write_pem(label, der), ability: Ability::Signs(signer) })
    }
}
