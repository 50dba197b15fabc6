//! Expands a query into `ol_x_info_t`, `olGetXInfo` and `olGetXInfoSize`.

use heck::ToSnakeCase;

use super::function::null_checks;
use super::{Checked, Checker, doc, implied};
use crate::model::{Check, Enum, Failure, Function, Kind, Origin, Param, Predicate, Role, Test, Type};
use crate::syntax::{Heading, Query};

impl Checker<'_> {
    pub(super) fn query(&mut self, query: &Query) -> Checked<(Enum, [Function; 2])> {
        let (object, subject) = (query.object.get_ref(), doc(&query.subject)?);
        let heading = Heading {
            name: &implied(&query.object, format!("ol_{}_info_t", object.to_snake_case())),
            doc: &implied(&query.subject, format!("The properties of {subject}.")),
            since: query.since.as_ref(),
            extension: query.extension,
        };
        let properties = self.properties(heading, &query.values)?;
        let property = Type::Named(Kind::Enum, properties.item.name.clone());
        let property = param("PropName", property, Role::Value, "Which property.");

        let mut value = self.query_function(
            query,
            format!("olGet{object}Info"),
            format!("Reads a property of {subject}."),
            &[
                property.clone(),
                param("PropSize", Type::SIZE, Role::AnswerCapacity, "The bytes of room at `PropValue`."),
                param("PropValue", Type::Void.pointer(), Role::Answer, "The value of the property."),
            ],
        )?;
        let no_room = Test { param: "PropSize".into(), is: Predicate::Equal(0) };
        let no_room = Check { origin: Origin::Condition, when: vec![no_room], error: "INVALID_SIZE".into() };
        value.checks.insert(0, no_room);
        value.errors.push(failure("INVALID_SIZE", "The value does not fit in `PropSize` bytes."));

        let size = self.query_function(
            query,
            format!("olGet{object}InfoSize"),
            format!("Gives the size of a property of {subject}."),
            &[property, param("PropSizeRet", Type::SIZE.pointer(), Role::AnswerSize, "The size in bytes.")],
        )?;
        Ok((properties, [value, size]))
    }

    fn query_function(
        &mut self,
        query: &Query,
        name: String,
        doc: String,
        tail: &[Param],
    ) -> Checked<Function> {
        let item = self.function_item(Heading {
            name: &implied(&query.object, name),
            doc: &implied(&query.subject, doc),
            since: query.since.as_ref(),
            extension: query.extension,
        })?;
        let params = [&self.params(&query.params)?, tail].concat();
        let checks = null_checks(&params).collect();
        let mut errors = self.failures(&query.errors)?;
        errors.push(failure("INVALID_ENUMERATION", "`PropName` is unknown."));
        let queries = Some(query.object.get_ref().clone());
        Ok(Function { item, needs_init: true, destroys: false, queries, params, checks, errors })
    }
}

fn param(name: &str, ty: Type, role: Role, doc: &str) -> Param {
    Param { name: name.into(), doc: doc.into(), ty, optional: false, role, extent: None }
}

fn failure(error: &str, doc: &str) -> Failure {
    Failure { error: error.into(), doc: doc.into() }
}
