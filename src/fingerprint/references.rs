//! What a class's code and declarations name. Only recording needs this, so it is not cached.

use std::collections::{BTreeSet, HashMap};

use testsift_classfile::{ClassFile, Constant, Error, Member, Result, op};

use super::digest::{self, DEEPEST, Digester, class_names};

#[derive(Default)]
pub struct References {
    /// The classes in its annotations and its signature.
    pub header: Vec<String>,
    /// The classes in the declarations of its fields, and of its methods and constructors.
    pub field_types: BTreeSet<String>,
    pub method_types: BTreeSet<String>,
    /// By name and descriptor.
    pub methods: HashMap<String, CodeReferences>,
}

#[derive(Default)]
pub struct CodeReferences {
    pub classes: BTreeSet<String>,
    /// Owners and names.
    pub fields: BTreeSet<(String, String)>,
    /// Owners, and names with descriptors.
    pub calls: BTreeSet<(String, String)>,
    /// The classes in the method's own annotations and signature.
    pub declared: Vec<String>,
}

impl References {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let file = ClassFile::parse(bytes)?;
        let (bootstraps, no_lambdas) = (digest::bootstraps(&file)?, HashMap::new());
        let mut digester = Digester::new(&file, &bootstraps, &no_lambdas);
        let mut named_by = |attributes| {
            digester.attributes(attributes)?;
            digester.finish();
            Ok(std::mem::take(&mut digester.named))
        };
        let types_of = |member: &Member| names_in(&member.descriptor).collect::<Vec<_>>();
        let mut references = Self { header: named_by(&file.attributes)?, ..Self::default() };
        for field in &file.fields {
            references.field_types.extend([named_by(&field.attributes)?, types_of(field)].concat());
        }
        for method in &file.methods {
            let mut own =
                CodeReferences { declared: named_by(&method.attributes)?, ..CodeReferences::default() };
            references.method_types.extend([own.declared.clone(), types_of(method)].concat());
            if let Some(code) = method.code(&file.pool)? {
                // A class that is only ever constructed reports itself, by running its constructor.
                let instructions =
                    code.instructions()?.into_iter().filter(|instruction| instruction.opcode != op::NEW);
                let constants =
                    instructions.filter_map(|instruction| instruction.constant()).map(|(index, _)| index);
                for index in constants.chain(code.handlers.iter().map(|handler| handler.caught)) {
                    own.add(&file, &bootstraps, index, 0)?;
                }
            }
            references.methods.insert(format!("{}{}", method.name, method.descriptor), own);
        }
        Ok(references)
    }
}

impl CodeReferences {
    fn add(&mut self, file: &ClassFile, bootstraps: &[Vec<u16>], index: u16, depth: usize) -> Result<()> {
        let pool = &file.pool;
        match pool.get(index)? {
            _ if depth > DEEPEST => return Err(Error::Malformed("constants nest too deeply")),
            Constant::Class(name) => match pool.text(name)? {
                array if array.starts_with('[') => self.classes.extend(names_in(&array)),
                name => drop(self.classes.insert(name.into())),
            },
            Constant::Member { .. } => match pool.member(index)? {
                field if !field.descriptor.starts_with('(') => {
                    self.fields.insert((field.owner.into(), field.name.into()));
                }
                method => drop(
                    self.calls.insert((method.owner.into(), format!("{}{}", method.name, method.descriptor))),
                ),
            },
            Constant::MethodHandle { member, .. } => self.add(file, bootstraps, member, depth + 1)?,
            Constant::Dynamic { bootstrap, name_and_type } => {
                let (_, descriptor) = pool.name_and_type(name_and_type)?;
                self.classes.extend(names_in(descriptor.rsplit(')').next().unwrap_or_default()));
                for &part in bootstraps.get(usize::from(bootstrap)).into_iter().flatten() {
                    self.add(file, bootstraps, part, depth + 1)?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn names_in(descriptor: &str) -> impl Iterator<Item = String> {
    class_names(descriptor).map(|name| descriptor[name].to_owned())
}
