//! ring's AES-256-GCM for kernel_bench, in place and keyed once.
use ring::aead::{Aad, LessSafeKey, Nonce, Tag, UnboundKey, AES_256_GCM};
use std::sync::OnceLock;

/// Seals and writes `tag`, or opens and checks it. Returns whether that worked.
///
/// # Safety
/// `data` must point to `size` bytes that nothing else uses meanwhile.
#[no_mangle]
pub unsafe extern "C" fn ring_gcm(seals: bool, data: *mut u8, size: usize, tag: &mut [u8; 16]) -> bool {
    static KEY: OnceLock<LessSafeKey> = OnceLock::new();
    let key = KEY.get_or_init(|| LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &[7; 32]).unwrap()));
    let nonce = Nonce::assume_unique_for_key([0; 12]);
    let data = std::slice::from_raw_parts_mut(data, size);
    if seals {
        key.seal_in_place_separate_tag(nonce, Aad::empty(), data)
            .map(|made| tag.copy_from_slice(made.as_ref()))
            .is_ok()
    } else {
        key.open_in_place_separate_tag(nonce, Aad::empty(), Tag::from(*tag), data, 0..).is_ok()
    }
}
