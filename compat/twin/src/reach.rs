//! Which objects need a twin for the sake of another's regions: those on the way from it to a declared variable.

use crate::links::{self, Link};
use crate::{Error, Object, Result, Variable};

pub struct Reached {
    pub object: Object,
    pub links: Vec<Link>,
    /// A library's variable lies in the executable, if that names it too.
    pub variables: Vec<Variable>,
}

impl Reached {
    fn targets(&self) -> impl Iterator<Item = usize> {
        self.links.iter().map(|it| it.target).chain(self.variables.iter().map(|it| it.address))
    }

    fn leads_to(&self, other: &Self) -> bool {
        self.targets().any(|target| other.object.span().contains(&target))
    }

    fn holds_any(&self, variables: &[Variable]) -> bool {
        variables.iter().any(|it| self.object.span().contains(&it.address))
    }
}

pub struct Reach {
    pub root: Reached,
    /// Whether the root has declared variables, or leads to some.
    pub has_variables: bool,
    /// Whether it has some itself, and so cannot do without a twin.
    pub holds_variables: bool,
    pub others: Vec<Reached>,
}

/// # Safety
/// The object is loaded.
pub unsafe fn from(root: Object) -> Result<Reach> {
    let stored = |object: &Object| {
        // SAFETY: each object is the root, or has just been found.
        let mut variables = unsafe { object.variables() };
        variables.retain(|it| it.holds(it.address));
        variables
    };
    let declared: Vec<_> = Object::all().iter().flat_map(stored).collect();
    let visit = |object: Object| {
        let links = match declared[..] {
            [] => Vec::new(),
            // SAFETY: it is the root, or the loader keeps it for the root.
            _ => unsafe { links::of(&object, &declared) }.map_err(|cause| Error::new(&object, cause))?,
        };
        Ok(Reached { links, variables: stored(&object), object })
    };

    let mut found = vec![visit(root)?];
    let mut targets: Vec<_> = found[0].targets().collect();
    while let Some(target) = targets.pop() {
        if found.iter().any(|it| it.object.span().contains(&target)) {
            continue;
        }
        let Some(reached) = Object::containing(target).map(visit).transpose()? else { continue };
        // One that cannot be copied is an error only if the variables lie in it.
        if reached.object.is_position_independent() || reached.holds_any(&declared) {
            targets.extend(reached.targets());
        }
        found.push(reached);
    }

    let mut needed: Vec<_> = found.iter().map(|it| it.holds_any(&declared)).collect();
    let holds_variables = needed[0];
    let is_next = |index: usize, needed: &[bool]| {
        let it = &found[index];
        !needed[index]
            && (index == 0 || it.object.is_position_independent())
            && found.iter().zip(needed).any(|(other, &is_needed)| is_needed && it.leads_to(other))
    };
    while let Some(index) = (0..found.len()).find(|&index| is_next(index, &needed)) {
        needed[index] = true;
    }
    let root = found.remove(0);
    let others = found.into_iter().zip(&needed[1..]).filter_map(|(it, is_needed)| is_needed.then_some(it));
    Ok(Reach { root, has_variables: needed[0], holds_variables, others: others.collect() })
}
