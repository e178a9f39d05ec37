//! Emits enums and status types.

use locate::catalog::Status;

use super::Emitter;
use crate::enums::{self, Form};
use crate::model::Enumerator;

impl Emitter<'_> {
    pub(super) fn enumeration(&self, name: &str, enumerators: &[Enumerator]) -> String {
        let form = Form::of(name);
        let (mut values, mut synonyms) = (String::new(), String::new());
        let mut first: &Enumerator = &enumerators[0];
        for each in enumerators {
            let (member, value) = (&each.name, each.value);
            if value != first.value {
                first = each;
            }
            if enums::is_sentinel(member) && !form.is_rust_enum() {
                values += &self.doc("        ", name, Some(member));
                values += &format!("        {member} = installed!({member}, {value}),\n");
            } else if *member == first.name {
                values += &self.doc("        ", name, Some(member));
                values += &format!("        {member} = {value},\n");
            } else {
                synonyms += &self.doc("    ", name, Some(member));
                synonyms += &format!("    pub const {member}: Self = Self::{};\n", first.name);
            }
        }
        let attribute: &str = match form {
            Form::NonExhaustive => "    #[non_exhaustive]\n",
            Form::Status => "    #[must_use]\n",
            _ => "",
        };
        let repr: &str = enums::repr(enumerators).unwrap_or("u32");
        let declaration = format!("{attribute}    pub enum {name}: {repr} {{\n{values}    }}\n");
        let macro_name: &str = if form.is_rust_enum() { "caller_enum" } else { "library_enum" };
        let mut text: String = self.call(macro_name, "", name, &declaration);
        if !synonyms.is_empty() {
            text += &format!("impl {name} {{\n{synonyms}}}\n");
        }
        if form == Form::Flags {
            text += &format!("bit_operators!({name});\n");
        }
        if let Some(Status { library_missing, function_missing, .. }) = enums::status(name) {
            text += &format!("status!({name}: {library_missing}, {function_missing});\n");
        }
        text
    }
}
