//! Password hashes, derived passwords and encryption with a password.

use std::sync::{Mutex, PoisonError};

use aes::Aes256;
use aes::cipher::block_padding::{NoPadding, Pkcs7};
use aes::cipher::{BlockModeDecrypt, BlockModeEncrypt, KeyIvInit};
use bstr::ByteSlice;
use hmac::{Hmac, KeyInit, Mac};
use rand::RngExt;
use sha2::Sha256;
use values::Result;

use super::encodings::{decode_base64, encode_base64};
use super::stand_in;
use crate::Runtime;
use crate::function::{Function, function};

pub const FUNCTIONS: &[Function] = &[
    function!("bcrypt" => bcrypt(runtime, password), "A bcrypt hash of the password, with a new salt in every render."),
    function!("htpasswd" => htpasswd(runtime, user, password), "A line for an htpasswd file: the user, a colon and a bcrypt hash."),
    function!("derivePassword" => counted_password(runtime, counter, shape, master, user, site), "A site's password by the Master Password algorithm. The shape is `maximum`, `long`, `medium`, `short`, `basic` or `pin`."),
    function!("encryptAES" => encrypt(runtime, password, text), "The text under AES-256 in CBC mode, in base64. The password, cut or padded to 32 bytes, is the key."),
    function!("decryptAES" => decrypt(password, encrypted), "Undoes `encryptAES`."),
];

fn bcrypt(runtime: &Runtime, password: &[u8]) -> Result<String> {
    const COST: u32 = 10;
    const SALT_AND_HASH_LENGTH: usize = 53;
    if password.len() > 72 {
        // Helm gives these words in place of the hash.
        return Ok(
            "failed to encrypt string with bcrypt: bcrypt: password length exceeds 72 bytes".into(),
        );
    }
    runtime.count_slow_call()?;
    if runtime.stands_in() {
        return Ok(format!("$2a${COST}${}", stand_in::symbols(runtime, SALT_AND_HASH_LENGTH)?));
    }
    let hash = bcrypt::hash_with_salt(password, COST, runtime.randomness()?.random());
    Ok(hash.map_err(|error| error.to_string())?.format_for_version(bcrypt::Version::TwoA))
}

fn htpasswd(runtime: &Runtime, user: &[u8], password: &[u8]) -> Result<Vec<u8>> {
    if user.contains(&b':') {
        return Ok([b"invalid username: ", user].concat());
    }
    Ok([user, b":", bcrypt(runtime, password)?.as_bytes()].concat())
}

/// The algorithm's templates for each shape. Each letter stands for an alphabet.
const TEMPLATES: &[(&str, &str)] = &[
    ("maximum", "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno"),
    (
        "long",
        "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno \
         CvcvnoCvccCvcv CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno \
         CvccnoCvccCvcv CvccCvccnoCvcv CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno \
         CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno",
    ),
    ("medium", "CvcnoCvc CvcCvcno"),
    ("short", "Cvcn"),
    ("basic", "aaanaaan aannaaan aaannaaa"),
    ("pin", "nnnn"),
];

fn alphabet(letter: u8) -> &'static [u8] {
    match letter {
        b'C' => b"BCDFGHJKLMNPQRSTVWXYZ",
        b'c' => b"bcdfghjklmnpqrstvwxyz",
        b'v' => b"aeiou",
        b'n' => b"0123456789",
        b'o' => b"@&%?,=[]_:-+*$#!'^~;()/.",
        b'a' => b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz",
        _ => b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()",
    }
}

fn counted_password(
    runtime: &Runtime,
    counter: u32,
    shape: &[u8],
    master: &[u8],
    user: &[u8],
    site: &[u8],
) -> Result<Vec<u8>> {
    runtime.count_slow_call()?;
    if runtime.skips_slow_work() {
        return Ok(shape.into());
    }
    Ok(derive_password(counter, shape, master, user, site))
}

fn derive_password(counter: u32, shape: &[u8], master: &[u8], user: &[u8], site: &[u8]) -> Vec<u8> {
    fn pick<T: Copy>(choices: &[T], byte: u8) -> T {
        choices[usize::from(byte) % choices.len()]
    }
    let Some((_, templates)) = TEMPLATES.iter().find(|(name, _)| name.as_bytes() == shape) else {
        return [b"cannot find password template ", shape].concat();
    };
    let mac =
        Hmac::<Sha256>::new_from_slice(&master_key(master, user)).expect("any length is valid");
    let seed =
        mac.chain_update(scoped(site)).chain_update(counter.to_be_bytes()).finalize().into_bytes();
    let template = pick(&templates.split(' ').collect::<Vec<_>>(), seed[0]);
    template.bytes().zip(&seed[1..]).map(|(letter, byte)| pick(alphabet(letter), *byte)).collect()
}

fn scoped(name: &[u8]) -> Vec<u8> {
    [b"com.lyndir.masterpassword".as_slice(), &(name.len() as u32).to_be_bytes(), name].concat()
}

/// This is slow by design. The last few keys are kept, so that an editor pays for each only once.
fn master_key(master: &[u8], user: &[u8]) -> [u8; 64] {
    const KEPT: usize = 16;
    static RECENT: Mutex<Vec<(Vec<u8>, [u8; 64])>> = Mutex::new(Vec::new());
    let salt = scoped(user);
    let inputs = [&salt, master].concat();
    let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, key)) = recent.iter().find(|(known, _)| *known == inputs) {
        return *key;
    }
    let mut key = [0; 64];
    let cost = scrypt::Params::new(15, 8, 2).expect("the algorithm's parameters are valid");
    scrypt::scrypt(master, &salt, &cost, &mut key).expect("64 bytes is a valid length");
    recent.insert(0, (inputs, key));
    recent.truncate(KEPT);
    key
}

fn aes_key(password: &[u8]) -> aes::cipher::Key<Aes256> {
    aes::cipher::Key::<Aes256>::from_fn(|position| password.get(position).copied().unwrap_or(0))
}

fn encrypt(runtime: &Runtime, password: &[u8], text: &[u8]) -> Result<String> {
    if text.is_empty() {
        return Ok(String::new());
    }
    let iv: [u8; 16] = runtime.randomness()?.random();
    let cipher = cbc::Encryptor::<Aes256>::new(&aes_key(password), &iv.into());
    encode_base64(&[iv.as_slice(), &cipher.encrypt_padded_vec::<Pkcs7>(text)].concat())
}

fn decrypt(password: &[u8], encrypted: &[u8]) -> Result<Vec<u8>> {
    const DAMAGED: &str = "the password is wrong, or this is not what `encryptAES` gave";
    if encrypted.is_empty() {
        return Ok(Vec::new());
    }
    let bytes = decode_base64(encrypted).map_err(|at| format!("byte {at} is not valid base64"))?;
    let (iv, blocks) = bytes.split_first_chunk::<16>().ok_or(DAMAGED)?;
    let cipher = cbc::Decryptor::<Aes256>::new(&aes_key(password), iv.into());
    let mut text = cipher.decrypt_padded_vec::<NoPadding>(blocks).map_err(|_| DAMAGED)?;
    // Helm trusts the last byte to be the length of the padding, and checks no other.
    let length = text.last_byte().and_then(|padding| text.len().checked_sub(padding.into()));
    text.truncate(length.ok_or(DAMAGED)?);
    Ok(text)
}

#[cfg(test)]
mod tests {
    use values::Dialect;

    use crate::Chance;
    use crate::testing::{check, check_fails, render, render_as};

    #[test]
    fn a_hash_verifies_its_password() {
        let line = render(r#"{{ htpasswd "ann" "pw" }}"#).unwrap();
        assert!(line.starts_with("ann:$2a$10$"), "{line}");
        assert!(bcrypt::verify("pw", &line[4..]).unwrap());
        check(r#"{{ htpasswd "a:b" "pw" }}"#, "invalid username: a:b");
    }

    #[test]
    fn a_stable_hash_says_that_it_is_none() {
        let hash = render_as(Dialect::HELM_4, Chance::Stable, r#"{{ bcrypt "pw" }}"#).unwrap();
        assert!(hash.starts_with("$2a$10$ThisIsAStandIn"), "{hash}");
        assert_eq!(hash.len(), 60);
    }

    #[test]
    fn derived_passwords_match_those_of_helm() {
        check(r#"{{ derivePassword 1 "long" "pw" "ann" "a.example" }}"#, "BewuMalnLevi4/");
        check(r#"{{ derivePassword 2 "pin" "pw" "ann" "a.example" }}"#, "6631");
        check(r#"{{ derivePassword 1 "huge" "" "" "" }}"#, "cannot find password template huge");
    }

    #[test]
    fn decryption_undoes_our_encryption_and_that_of_helm() {
        check(r#"{{ encryptAES "k" "héllo" | decryptAES "k" }}"#, "héllo");
        check(
            r#"{{ decryptAES "k" "MDEyMzQ1Njc4OWFiY2RlZi2KK1oyhvwIqPLAA4f6pr0=" }}"#,
            "fixed text",
        );
        for length in [3, 16, 20] {
            let source = format!(r#"{{{{ repeat {length} "a" | b64enc | decryptAES "k" }}}}"#);
            check_fails(&source, "not what `encryptAES` gave");
        }
    }
}
