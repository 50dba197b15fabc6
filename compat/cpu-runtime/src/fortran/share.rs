//! Dividing work evenly.

use core::ops::Range;

/// The `index`th of `parts` contiguous parts of `whole`. Their lengths differ by at most one.
#[inline]
pub fn share(whole: Range<u64>, index: u32, parts: u32) -> Range<u64> {
    let (length, index, parts) = (whole.end - whole.start, u64::from(index), u64::from(parts));
    let start_of = |index: u64| whole.start + index * (length / parts) + index.min(length % parts);
    start_of(index)..start_of(index + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LENGTHS: [u64; 9] = [0, 1, 2, 7, 64, 1000, u32::MAX as u64, u64::MAX - 1, u64::MAX];

    fn assert_tile_evenly(shares: &[Range<u64>], length: u64) {
        assert_eq!((shares[0].start, shares[shares.len() - 1].end), (0, length));
        assert!(shares.windows(2).all(|pair| pair[0].end == pair[1].start), "{shares:?}");
        let shortest = length / shares.len() as u64;
        assert!(shares.iter().all(|share| share.end - share.start - shortest <= 1), "{shares:?}");
    }

    #[test]
    fn shares_cover_each_iteration_once() {
        for length in LENGTHS {
            for parts in 1..=70 {
                let shares: Vec<_> = (0..parts).map(|index| share(0..length, index, parts)).collect();
                assert_tile_evenly(&shares, length);
            }
        }
    }

    #[test]
    fn so_do_shares_of_shares() {
        for length in LENGTHS {
            for (teams, threads) in [(1, 5), (5, 1), (3, 4), (16, 9)] {
                let of_team = |team| {
                    (0..threads).map(move |thread| share(share(0..length, team, teams), thread, threads))
                };
                assert_tile_evenly(&(0..teams).flat_map(of_team).collect::<Vec<_>>(), length);
            }
        }
    }

    #[test]
    fn the_last_of_the_most_parts_does_not_overflow() {
        let each = u64::MAX / u64::from(u32::MAX);
        assert_eq!(share(0..u64::MAX, u32::MAX - 1, u32::MAX), u64::MAX - each..u64::MAX);
        assert_eq!(share(0..5, u32::MAX - 1, u32::MAX), 5..5);
    }
}
