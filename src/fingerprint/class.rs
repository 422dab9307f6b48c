//! The fingerprints of one class file, which depend on its bytes alone and so can be cached.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use testsift_classfile::{
    self as classfile, Attribute, ClassFile, Constant, Error, Result, flag, is_numbered,
};

use super::digest::{self, Digest, Digester};
use super::modifiers::{MODIFIERS, with_modifiers};
use super::{Fingerprint, LAMBDA_MARK, of_bytes};

/// Each key repeats that of its holder, so a small class file could ask for gigabytes of them.
const MOST_LAMBDA_KEY_BYTES: usize = 16 << 20;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Class {
    pub flags: u16,
    pub supertypes: Vec<String>,
    /// All but its members.
    pub header: Digest,
    /// The header without the annotations and the generic signature, which code has to ask for.
    pub bare_header: Digest,
    pub annotations: Vec<String>,
    pub member_classes: Vec<String>,
    /// For a class whose name holds a number: where it is declared.
    pub place: Option<Place>,
    /// A member class that is not static.
    pub is_inner: bool,
    pub source_file: Option<String>,
    pub fields: Vec<Member>,
    pub methods: Vec<Member>,
    /// Why it could not be read. Its header is then the fingerprint of its bytes.
    pub unreadable: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Place {
    pub class: String,
    /// Name and descriptor. Empty for an initialiser, or a member class.
    pub method: String,
    /// Empty for an anonymous class.
    pub simple_name: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Member {
    /// A field's name, or a method's name and descriptor.
    pub name: String,
    /// For a lambda: the method that holds it, and its position there.
    pub lambda_key: Option<String>,
    pub flags: u16,
    pub declaration: Digest,
    pub annotations: Vec<String>,
    /// What running a method does; for a field, what code that uses it relies on.
    pub body: Digest,
    pub first_line: Option<u16>,
    /// Of a method's code, in bytes.
    pub size: u32,
}

impl Member {
    pub fn is(&self, flags: u16) -> bool {
        self.flags & flags == flags
    }

    pub fn simple_name(&self) -> &str {
        self.name.rsplit_once('(').map_or(&self.name, |(name, _)| name)
    }
}

impl Class {
    pub fn read(bytes: &[u8]) -> Self {
        let class = ClassFile::parse(bytes).and_then(|class| Self::from_file(&class));
        class.unwrap_or_else(|error| Self::opaque(of_bytes(bytes), error.to_string()))
    }

    pub fn opaque(hash: Fingerprint, why: String) -> Self {
        let header = Digest { hash, numbered: Vec::new() };
        Self { bare_header: header.clone(), header, unreadable: Some(why), ..Self::default() }
    }

    pub fn is(&self, flags: u16) -> bool {
        self.flags & flags == flags
    }

    fn from_file(file: &ClassFile) -> Result<Self> {
        let bootstraps = digest::bootstraps(file)?;
        let lambdas = lambda_keys(file, &bootstraps)?;
        let d = &mut Digester::new(file, &bootstraps, &lambdas);
        let source = Attribute::find(&file.attributes, "SourceFile");
        let mut class = Self {
            flags: file.flags,
            supertypes: file.supertypes.iter().map(|name| name.to_string()).collect(),
            source_file: source
                .map(|source| file.pool.text(source.reader().u16()?))
                .transpose()?
                .map(String::from),
            ..Self::default()
        };
        class.read_header(file, d)?;

        let fields = file.fields.iter().map(|field| read_field(field, d));
        class.fields = fields.collect::<Result<_>>()?;
        let methods = file.methods.iter().map(|method| read_method(method, &lambdas, d));
        class.methods = methods.collect::<Result<_>>()?;
        Ok(class)
    }

    fn read_header(&mut self, file: &ClassFile, d: &mut Digester) -> Result<()> {
        let (on_request, others): (Vec<_>, Vec<_>) = (file.attributes.iter().copied())
            .partition(|attribute| matches!(attribute.name, b"RuntimeVisibleAnnotations" | b"Signature"));
        self.read_nesting(file, d)?;
        d.number(file.version.into());
        d.number(file.flags.into());
        file.supertypes.iter().for_each(|name| d.class_name(name));
        d.attributes(&others)?;
        // The agent sees a request only for a signature that is there.
        d.number(Attribute::find(&on_request, "Signature").is_some().into());
        self.bare_header = d.finish();
        d.include(&self.bare_header);
        self.annotations = d.attributes(&on_request)?;
        self.header = d.finish();
        Ok(())
    }

    fn read_nesting(&mut self, file: &ClassFile, d: &mut Digester) -> Result<()> {
        let pool = &file.pool;
        let mut place = Place { class: String::new(), method: String::new(), simple_name: String::new() };
        let table = Attribute::find(&file.attributes, "InnerClasses");
        let rows = table.map(|table| table.reader().list(|r| Ok([r.u16()?, r.u16()?, r.u16()?, r.u16()?])));
        for [inner, outer, simple_name, flags] in rows.transpose()?.unwrap_or_default() {
            let inner = pool.class(inner)?;
            let outer = if outer == 0 { "".into() } else { pool.class(outer)? };
            if inner == file.name {
                d.number(flags.into());
                self.is_inner = !outer.is_empty() && flags & flag::STATIC == 0;
                place.simple_name =
                    if simple_name == 0 { String::new() } else { pool.text(simple_name)?.into() };
                place.class = outer.into();
            } else if outer == file.name && flags & flag::SYNTHETIC == 0 {
                self.member_classes.push(inner.into());
            }
        }
        self.member_classes.sort();
        if let Some(enclosing) = Attribute::find(&file.attributes, "EnclosingMethod") {
            let r = &mut enclosing.reader();
            place.class = pool.class(r.u16()?)?.into();
            if let index @ 1.. = r.u16()? {
                place.method =
                    pool.name_and_type(index).map(|(name, descriptor)| format!("{name}{descriptor}"))?;
            }
        }
        self.place = (is_numbered(&file.name) && !place.class.is_empty()).then_some(place);
        Ok(())
    }
}

fn read_declaration(member: &classfile::Member, name: String, d: &mut Digester) -> Result<Member> {
    d.number(member.flags.into());
    d.descriptor(&member.descriptor);
    let annotations = d.attributes(&member.attributes)?;
    Ok(Member { name, flags: member.flags, declaration: d.finish(), annotations, ..Member::default() })
}

fn read_field(field: &classfile::Member, d: &mut Digester) -> Result<Member> {
    let declared = read_declaration(field, field.name.to_string(), d)?;
    d.attributes(Attribute::find(&field.attributes, "ConstantValue").as_slice())?;
    Ok(Member { body: finish_body(field, d), ..declared })
}

fn read_method(
    method: &classfile::Member,
    lambdas: &HashMap<String, String>,
    d: &mut Digester,
) -> Result<Member> {
    let mut read = read_declaration(method, format!("{}{}", method.name, method.descriptor), d)?;
    read.lambda_key = lambdas.get(&read.name).cloned();
    if let Some(code) = method.code(&d.class.pool)? {
        d.code(&code)?;
        read.size = code.bytes.len() as u32;
        let lines = Attribute::find(&code.attributes, "LineNumberTable");
        let lines = lines.map(|table| table.reader().list(|r| r.u16().and_then(|_start| r.u16())));
        read.first_line = lines.transpose()?.and_then(|lines| lines.into_iter().min());
    }
    Ok(Member { body: finish_body(method, d), ..read })
}

fn finish_body(member: &classfile::Member, d: &mut Digester) -> Digest {
    d.number(usize::from(member.flags & !(MODIFIERS as u16)));
    d.descriptor(&member.descriptor);
    let body = d.finish();
    Digest { hash: with_modifiers(body.hash, member.flags), ..body }
}

/// Names each lambda after the method that holds it and its position there, so that renumbering
/// is no change and swapping two is one.
fn lambda_keys(file: &ClassFile, bootstraps: &[Vec<u16>]) -> Result<HashMap<String, String>> {
    let (mut keys, mut key_bytes) = (HashMap::new(), 0);
    if bootstraps.is_empty() {
        return Ok(keys);
    }
    let named = file.methods.iter().map(|method| (format!("{}{}", method.name, method.descriptor), method));
    let (mut unclaimed, mut holders): (Vec<_>, Vec<_>) = named.partition(|(_, method)| {
        method.is(flag::PRIVATE) && method.name.contains("lambda") && is_numbered(&method.name)
    });
    // A lambda that several methods share goes to the same one, whatever their order, and not to
    // `$deserializeLambda$`.
    holders.sort_by_cached_key(|(key, method)| Reverse((method.is(flag::SYNTHETIC), key.clone())));
    while let Some((key, holder)) = holders.pop().filter(|_| !unclaimed.is_empty()) {
        let Some(code) = holder.code(&file.pool)? else { continue };
        let mut position = 0;
        for (index, _) in code.instructions()?.iter().filter_map(|instruction| instruction.constant()) {
            let Constant::Dynamic { bootstrap, .. } = file.pool.get(index)? else { continue };
            for &argument in bootstraps.get(usize::from(bootstrap)).into_iter().flatten() {
                let Constant::MethodHandle { member, .. } = file.pool.get(argument)? else { continue };
                let target = file.pool.member(member)?;
                let is_target = |(_, method): &(String, &classfile::Member)| {
                    target.owner == file.name
                        && method.name == target.name
                        && method.descriptor == target.descriptor
                };
                if let Some(at) = unclaimed.iter().position(is_target) {
                    key_bytes += key.len();
                    if key_bytes > MOST_LAMBDA_KEY_BYTES {
                        return Err(Error::Malformed("the names of its lambdas are too long"));
                    }
                    let (name, lambda) = unclaimed.swap_remove(at);
                    holders.push((format!("{key}{LAMBDA_MARK}{position}"), lambda));
                    keys.insert(name, format!("{key}{LAMBDA_MARK}{position}"));
                    position += 1;
                }
            }
        }
    }
    Ok(keys)
}
