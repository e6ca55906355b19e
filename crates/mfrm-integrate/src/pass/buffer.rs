//! Buffers that only grow.

/// Lengthens a buffer if it is too short. What it held stays.
#[inline(always)]
pub(super) fn make_room<T: Copy>(buffer: &mut Vec<T>, length: usize, filler: T) {
    if buffer.len() < length {
        buffer.resize(length, filler);
    }
}

/// The start of a buffer, set to zero.
#[inline(always)]
pub(super) fn zeroed<T: Copy>(buffer: &mut Vec<T>, length: usize, zero: T) -> &mut [T] {
    make_room(buffer, length, zero);
    let start = &mut buffer[..length];
    for item in start.iter_mut() {
        *item = zero;
    }
    start
}
