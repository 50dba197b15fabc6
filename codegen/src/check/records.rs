//! Structs and callbacks, which are both lists of fields.

use super::scope::Names;
use super::{Checked, Checker, doc};
use crate::model::{Callback, Field, Kind, Struct, Type};
use crate::source::Mistake;
use crate::syntax::{self, Text};

impl Checker<'_> {
    pub(super) fn structure(&mut self, declared: &syntax::Struct) -> Checked<Struct> {
        let fields = self.fields(&declared.fields)?;
        let Some(first) = fields.first() else {
            return Err(Mistake::at(&declared.name, "a struct needs a field"));
        };
        if declared.sized && (first.name != "Size" || first.ty != Type::SIZE) {
            return Err(Mistake::at(&declared.name, "a sized struct must begin with `size_t Size`"));
        }
        let checked = Struct {
            item: self.type_item(declared.heading(), Kind::Struct, "_t")?,
            sized: declared.sized,
            blank: declared.blank.as_ref().map(|blank| self.item(blank.heading())).transpose()?,
            fields,
        };
        self.scope.structs.insert(checked.item.name.clone(), checked.clone());
        Ok(checked)
    }

    pub(super) fn callback(&mut self, declared: &syntax::Callback) -> Checked<Callback> {
        Ok(Callback {
            returns: declared.returns.as_ref().map_or(Ok(Type::Void), |spelling| self.scope.ty(spelling))?,
            params: self.fields(&declared.params)?,
            item: self.type_item(declared.heading(), Kind::Callback, "_cb_t")?,
        })
    }

    fn fields(&self, declared: &[syntax::Field]) -> Checked<Vec<Field>> {
        let mut names = Names::default();
        let mut fields = Vec::new();
        for field in declared {
            names.claim(&field.name)?;
            let ty = self.scope.ty(&field.r#type)?;
            let siblings = declared.iter().map(|sibling| (&sibling.name, &sibling.r#type));
            let length =
                field.length.as_ref().map(|length| self.length(length, &ty, siblings)).transpose()?;
            fields.push(Field { name: field.name.get_ref().clone(), doc: doc(&field.doc)?, ty, length });
        }
        Ok(fields)
    }

    /// Checks that `array` is a pointer and that `length` is an integer among its siblings, which are
    /// given as name and type.
    pub(super) fn length<'t>(
        &self,
        length: &Text,
        array: &Type,
        mut siblings: impl Iterator<Item = (&'t Text, &'t Text)>,
    ) -> Checked<String> {
        if array.pointee().is_none() {
            return Err(Mistake::at(length, "only a pointer can have a length"));
        }
        let Some((_, ty)) = siblings.find(|(name, _)| name.get_ref() == length.get_ref()) else {
            return Err(Mistake::at(length, format!("the length `{length}` names no parameter or field")));
        };
        if !self.scope.ty(ty)?.is_integer() {
            return Err(Mistake::at(length, format!("the length `{length}` is not an integer")));
        }
        Ok(length.get_ref().clone())
    }
}
