//! The `when` of a check: tests of one parameter each, joined by `&&`.

use super::{Checked, Checker};
use crate::model::{Kind, Param, Predicate, Test, Type};
use crate::source::Mistake;
use crate::syntax::Text;

impl Checker<'_> {
    pub(super) fn condition(&self, when: &Text, params: &[Param]) -> Checked<Vec<Test>> {
        let test = |text: &str| self.test(text.trim(), params).map_err(|cause| Mistake::at(when, cause));
        when.get_ref().split("&&").map(test).collect()
    }

    fn test(&self, text: &str, params: &[Param]) -> Result<Test, String> {
        let find = |name: &str| {
            let param = params.iter().find(|param| param.name == name);
            param.ok_or_else(|| format!("`{name}` in the condition names no parameter"))
        };
        let number = |word: &str| word.parse().map_err(|_| format!("`{word}` is not a number"));

        let (subject, rest) = text.split_once(' ').unwrap_or((text, ""));
        let Param { name, ty, .. } = find(subject)?;
        let words: Vec<&str> = rest.split_whitespace().collect();
        let is = match (&words[..], ty) {
            (["==", "NULL"], _) if ty.is_nullable() => Predicate::Null,
            (["!=", "NULL"], _) if ty.is_nullable() => Predicate::NotNull,
            (["==", value], _) if ty.is_integer() => Predicate::Equal(number(value)?),
            ([">", value], _) if ty.is_integer() => Predicate::Above(number(value)?),
            (["==", enumerator], Type::Named(Kind::Enum, ty)) => self.enumerator(ty, enumerator)?,
            (["is", "not", "a", "power", "of", "two"], _) if ty.is_integer() => Predicate::NotPowerOfTwo,
            (["is", "not", "a", "multiple", "of", other], _) if ty.is_integer() && find(other)?.ty == *ty => {
                Predicate::NotMultipleOf(other.to_string())
            }
            (["has", "unknown", "bits"], Type::Named(Kind::Flags, ty)) => {
                let known = self.scope.enums[ty].values.iter().map(|bit| bit.value).sum();
                Predicate::OutsideFlags { ty: ty.clone(), known }
            }
            _ => return Err(format!("`{text}` is not a test that applies to the type of `{name}`")),
        };
        Ok(Test { param: name.clone(), is })
    }

    fn enumerator(&self, ty: &str, name: &str) -> Result<Predicate, String> {
        let found = self.scope.enums[ty].values.iter().find(|value| value.item.name == name);
        let found = found.ok_or_else(|| format!("`{ty}` has no enumerator `{name}`"))?;
        Ok(Predicate::Enumerator { ty: ty.into(), name: name.into(), short_name: found.short_name.clone() })
    }
}
