//! The types of a CPU kernel's parameters, and where the compiler puts their values.

use std::ops::RangeInclusive;

use crate::arch::{LARGEST_IN_REGISTERS, Scalar};

/// More ways than this to pack the arguments are not worth telling apart.
const MOST_LAYOUTS: usize = 4096;

#[derive(Clone, Debug)]
pub struct Type {
    pub size: usize,
    /// It is an integer whose sign fills the rest of its word.
    pub is_signed: bool,
    /// That of the language.
    pub alignment: usize,
    /// Otherwise it is that of a member, and debug information does not tell if `packed` overrides it.
    pub states_alignment: bool,
    /// What it is made of, if it is small enough for registers.
    pub scalars: Vec<Scalar>,
    /// Its alignment among packed arguments. That ignores `alignas`, and is 1 for a class whose padding may be reused,
    /// which debug information does not tell.
    packing: RangeInclusive<usize>,
    /// Where its last member ends.
    end: usize,
}

impl Type {
    pub fn integer(size: usize, is_signed: bool) -> Self {
        Self { is_signed, ..Self::scalar(size, false) }
    }

    pub fn float(size: usize) -> Self {
        Self::scalar(size, true)
    }

    fn scalar(size: usize, is_float: bool) -> Self {
        let scalars = vec![Scalar { offset: 0, size, is_float }];
        Self {
            size,
            is_signed: false,
            alignment: size,
            states_alignment: true,
            scalars,
            packing: size..=size,
            end: size,
        }
    }

    /// The bytes that a bit-field touches.
    pub fn bits(bytes: usize, alignment: usize) -> Self {
        Self { alignment, packing: 1..=size_of::<u64>(), ..Self::array(&Self::integer(1, false), bytes) }
    }

    pub fn array(element: &Self, count: usize) -> Self {
        let size = element.size.saturating_mul(count);
        let indices = 0..if size <= LARGEST_IN_REGISTERS { count.min(size) } else { 0 };
        let scalars = indices.flat_map(|index| element.scalars_at(index * element.size)).collect();
        Self { size, is_signed: false, scalars, end: size, ..element.clone() }
    }

    /// A struct, a class or a union, from its members and their offsets.
    pub fn record(size: usize, members: &[(usize, Self)]) -> Self {
        let most = |of: fn(&Self) -> usize| members.iter().map(|(_, it)| of(it)).max().unwrap_or(1);
        let fits = |of: fn(&Self) -> usize| {
            size.is_multiple_of(most(of)) && members.iter().all(|(offset, it)| offset.is_multiple_of(of(it)))
        };
        let (least, greatest) = (|it: &Self| *it.packing.start(), |it: &Self| *it.packing.end());
        let end = members.iter().map(|(offset, it)| offset.saturating_add(it.end)).max().unwrap_or(size);
        let packing = match (fits(least), fits(greatest) && end == size) {
            (false, _) => 1..=1,
            (true, false) => 1..=most(greatest),
            (true, true) => most(least)..=most(greatest),
        };
        let small = members.iter().filter(|_| size <= LARGEST_IN_REGISTERS);
        let scalars = small.flat_map(|(offset, it)| it.scalars_at(*offset)).collect();
        Self {
            size,
            is_signed: false,
            alignment: most(|it| it.alignment),
            states_alignment: false,
            scalars,
            packing,
            end,
        }
    }

    fn scalars_at(&self, start: usize) -> impl Iterator<Item = Scalar> {
        self.scalars
            .iter()
            .map(move |&scalar| Scalar { offset: start.saturating_add(scalar.offset), ..scalar })
    }
}

pub struct Signature {
    types: Vec<Type>,
    /// Among the packed arguments, if they are packed.
    offsets: Vec<usize>,
}

impl Signature {
    /// `count` is the compiler's: of bytes if the arguments are packed, and otherwise of arguments.
    pub fn new(types: Vec<Type>, count: usize, is_packed: bool) -> Result<Self, String> {
        let mut layouts = match is_packed {
            true => layouts(&types, count),
            false => Vec::from_iter((types.len() == count).then(|| vec![0; count])),
        };
        match (layouts.pop(), layouts.is_empty()) {
            (Some(offsets), true) => Ok(Self { types, offsets }),
            (Some(_), false) => {
                Err("clang 22 may have put a struct that ends in padding in either of two places; \
                                     make it the first parameter, or put it behind a pointer"
                    .into())
            }
            (None, _) => Err("its arguments do not match the parameters that its image describes".into()),
        }
    }

    pub fn parameters(&self) -> impl Iterator<Item = (usize, &Type)> {
        self.offsets.iter().copied().zip(&self.types)
    }
}

/// Each distinct way to lay the types out as a struct of `total` bytes.
fn layouts(types: &[Type], total: usize) -> Vec<Vec<usize>> {
    // The offsets so far, their end, and the strictest alignment.
    let mut partial = vec![(Vec::new(), 0_usize, 1)];
    for kind in types {
        let alignments = [1, 2, 4, 8].into_iter().filter(|alignment| kind.packing.contains(alignment));
        let extend = |(offsets, end, strictest): &(Vec<usize>, usize, usize), alignment: usize| {
            let offset = end.next_multiple_of(alignment);
            ([offsets, &[offset][..]].concat(), offset.saturating_add(kind.size), alignment.max(*strictest))
        };
        let longer = alignments.flat_map(|alignment| partial.iter().map(move |it| extend(it, alignment)));
        partial = longer.filter(|&(_, end, _)| end <= total).collect();
        partial.sort();
        partial.dedup();
        if partial.len() > MOST_LAYOUTS {
            return partial.into_iter().map(|(offsets, ..)| offsets).collect();
        }
    }
    partial.retain(|(_, end, strictest)| end.next_multiple_of(*strictest) == total);
    partial.dedup_by(|a, b| a.0 == b.0);
    partial.into_iter().map(|(offsets, ..)| offsets).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_total_size_tells_where_a_padded_struct_is_or_else_it_is_refused() {
        let (int, long) = (Type::integer(4, true), Type::integer(8, true));
        let padded = Type::record(16, &[(0, long.clone()), (8, int.clone())]);
        let types = [int, padded, long];
        assert_eq!(layouts(&types[..2], 20), [[0, 4]]);
        assert_eq!(layouts(&types[..2], 24), [[0, 8]]);
        assert_eq!(layouts(&types, 32), [[0, 4, 24], [0, 8, 24]]);
        assert!(Signature::new(types.to_vec(), 32, true).is_err());
        assert!(Signature::new(types.to_vec(), 40, true).is_err());
        assert!(Signature::new(types.to_vec(), 3, false).is_ok());
    }
}
