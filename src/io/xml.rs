//! XML as a tree of elements. Like ROS's parsers, it takes undeclared namespace prefixes, `--` in
//! comments, a bare `&` and junk after the root. It never expands a document's own entities.

use super::ensure_room;
use super::text::{self, line_at};
use crate::error::{Error, Result};
use crate::memory::push;
use crate::{ensure, fail};
use quick_xml::escape::{resolve_xml_entity, unescape};
use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::borrow::Cow;

pub const MAX_DEPTH: usize = 256;
/// Bounds what the parser and each look-up of an attribute cost.
pub const MAX_TAG_BYTES: usize = 64 << 10;
/// How the names start of the URDF and COLLADA elements that make or place a shape.
const HOLDS_GEOMETRY: [&str; 7] =
    ["link", "joint", "collision", "xacro", "geometry", "node", "instance"];

fn malformed(error: quick_xml::Error) -> Error {
    let cause = std::error::Error::source(&error).unwrap_or(&error);
    fail!(File, "not well-formed XML: {cause}")
}

/// An `&` that starts no known reference stands for itself.
fn value_of<'a>(attribute: &Attribute<'a>) -> Cow<'a, str> {
    attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or_else(|_| {
        let mut pieces = attribute.value.split('&');
        let mut value = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces.map(|piece| format!("&{piece}")) {
            value += &unescape(&piece).unwrap_or(Cow::Borrowed(&piece));
        }
        value.into()
    })
}

/// Whether an entity of this DOCTYPE could stand for elements: it spells a tag, outright or by a
/// character's number, or refers to another file.
fn may_hide_elements(doctype: &str) -> bool {
    doctype.split('<').skip(1).any(|tag| !tag.starts_with('!'))
        || ["&#60;", "&#x3c;", "&#x3C;", "SYSTEM", "PUBLIC"]
            .iter()
            .any(|mark| doctype.contains(mark))
}

pub struct Document<'a> {
    source: &'a str,
    entities_may_hide_elements: bool,
    /// In the order of their start tags.
    entries: Vec<StoredElement<'a>>,
}

struct StoredElement<'a> {
    tag: BytesStart<'a>,
    text: Cow<'a, str>,
    offset: usize,
    /// The first entry that is not inside this one.
    next: usize,
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    document: &'a Document<'a>,
    pub index: usize,
}

impl<'a> Document<'a> {
    pub fn parse(source: &'a str) -> Result<Self> {
        let mut reader = Reader::from_str(source);
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        let mut document = Self { source, entities_may_hide_elements: false, entries: Vec::new() };
        let mut open = Vec::new();
        loop {
            let offset = reader.buffer_position() as usize;
            if open.is_empty() && !document.entries.is_empty() {
                document.check_junk(offset)?;
                break;
            }
            let added = match reader.read_event() {
                Ok(Event::Eof) => break,
                Ok(event) => document.add(event, offset, &mut open),
                Err(cause) => Err(malformed(cause)),
            };
            added.map_err(|error| {
                error.within(format_args!("line {}", line_at(source.as_bytes(), offset)))
            })?;
        }
        if let Some(&index) = open.last() {
            let element = Element { document: &document, index };
            return Err(element.blame(fail!(File, "cut short: the element is never closed")));
        }
        ensure!(
            !document.entries.is_empty(),
            File,
            "expected XML text, but found {}",
            text::Quoted(source.as_bytes())
        );
        Ok(document)
    }

    /// What follows the root element is skipped, unless geometry would go with it.
    fn check_junk(&self, mut offset: usize) -> Result<()> {
        let root = Element { document: self, index: 0 }.name();
        while let Some(start) = self.source[offset..].find('<') {
            offset += start + 1;
            let tag = &self.source[offset..];
            if tag.starts_with("!--") {
                offset += tag.find("-->").unwrap_or(tag.len());
                continue;
            }
            let name = tag.split(|letter: char| !letter.is_alphanumeric()).next().unwrap_or(tag);
            ensure!(
                name != root && !HOLDS_GEOMETRY.contains(&name),
                File,
                "line {}: <{name}> comes after the end of the root element",
                line_at(self.source.as_bytes(), offset)
            );
        }
        Ok(())
    }

    fn add(&mut self, event: Event<'a>, offset: usize, open: &mut Vec<usize>) -> Result<()> {
        let next = self.entries.len();
        let text = match event {
            Event::Start(tag) => {
                ensure!(open.len() < MAX_DEPTH, Limit, "XML nests past the limit of {MAX_DEPTH}");
                ensure!(
                    tag.len() <= MAX_TAG_BYTES,
                    Limit,
                    "a tag is longer than the limit of {MAX_TAG_BYTES} bytes"
                );
                open.push(next);
                return push(
                    &mut self.entries,
                    StoredElement { tag, text: "".into(), offset, next },
                );
            }
            Event::End(_) => {
                if let Some(index) = open.pop() {
                    self.entries[index].next = next;
                }
                return Ok(());
            }
            Event::Text(text) => text.into_inner(),
            Event::CData(text) => text.into_inner(),
            Event::GeneralRef(name) => match name.resolve_char_ref() {
                Ok(Some(letter)) => letter.to_string().into(),
                _ if self.entities_may_hide_elements && resolve_xml_entity(&name).is_none() => {
                    let (name, advice) = (&*name, "expand it with `xmllint --noent`");
                    return Err(fail!(File, "the entity &{name}; may hold geometry; {advice}"));
                }
                // Only numbers are read from text, and this spoils them.
                _ => "&".into(),
            },
            Event::DocType(doctype) => {
                self.entities_may_hide_elements |= may_hide_elements(&doctype.into_inner());
                return Ok(());
            }
            _ => return Ok(()),
        };
        let Some(&index) = open.last() else {
            return Ok(());
        };
        let so_far = &mut self.entries[index].text;
        if so_far.trim_ascii_start().is_empty() {
            *so_far = text;
            return Ok(());
        }
        if let Cow::Borrowed(start) = *so_far {
            ensure_room(start.len())?;
        }
        so_far.to_mut().try_reserve(text.len())?;
        so_far.to_mut().push_str(&text);
        Ok(())
    }

    pub fn root(&'a self, name: &str) -> Result<Element<'a>> {
        let root = Element { document: self, index: 0 };
        let found = root.name();
        let advice = if found == "sdf" { "; SDF cannot be read, so convert it" } else { "" };
        ensure!(found == name, File, "the root element is <{found}>, not <{name}>{advice}");
        Ok(root)
    }
}

impl<'a> Element<'a> {
    fn entry(self) -> &'a StoredElement<'a> {
        &self.document.entries[self.index]
    }

    pub fn name(self) -> &'a str {
        self.entry().tag.name().into_inner()
    }

    pub fn words(self) -> impl Iterator<Item = &'a [u8]> {
        text::words(self.entry().text.as_bytes())
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.entry().next).map(move |index| Self { index, ..self })
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let within = move |index| (index < self.entry().next).then_some(Self { index, ..self });
        std::iter::successors(within(self.index + 1), move |child| within(child.entry().next))
    }

    pub fn all(self, name: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.name() == name)
    }

    pub fn find(self, name: &str) -> Option<Self> {
        self.all(name).next()
    }

    pub fn child(self, name: &str) -> Result<Self> {
        self.find(name).ok_or_else(|| self.blame(fail!(File, "<{name}> is missing")))
    }

    pub fn attributes_text(self) -> &'a str {
        self.entry().tag.attributes_raw()
    }

    /// Of the attributes that are well formed.
    pub fn values(self) -> impl Iterator<Item = Cow<'a, str>> {
        self.entry().tag.attributes().flatten().map(|attribute| value_of(&attribute))
    }

    pub fn attribute(self, name: &str) -> Result<Option<Cow<'a, str>>> {
        let mut value = None;
        // Goes on to the end, to catch an attribute that is given twice.
        for attribute in self.entry().tag.attributes() {
            let attribute = attribute.map_err(|cause| self.blame(malformed(cause.into())))?;
            if attribute.key.into_inner() == name {
                value = Some(value_of(&attribute));
            }
        }
        Ok(value)
    }

    pub fn required(self, name: &str) -> Result<Cow<'a, str>> {
        self.attribute(name)?.ok_or_else(|| self.blame(fail!(File, "\"{name}\" is missing")))
    }

    /// An attribute as `parse` reads it. With no default it is required.
    pub fn parsed<T>(
        self,
        name: &str,
        default: Option<T>,
        parse: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<T> {
        match default {
            Some(default) if self.attribute(name)?.is_none() => Ok(default),
            _ => parse(self.required(name)?.trim().as_bytes())
                .map_err(|error| self.blame(error.within(name))),
        }
    }

    /// Puts this element's place before the message.
    pub fn blame(self, error: Error) -> Error {
        let line = line_at(self.document.source.as_bytes(), self.entry().offset);
        error.within(format_args!("line {line}, <{}>", self.name()))
    }

    /// Blames this element for a failure of `work`.
    pub fn check<T>(self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().map_err(|error| self.blame(error))
    }
}

/// Elements by their `id`.
pub struct Ids<'a>(Vec<(Cow<'a, str>, Element<'a>)>);

impl<'a> Ids<'a> {
    pub fn new(elements: impl Iterator<Item = Element<'a>>) -> Result<Self> {
        let mut ids = Vec::new();
        for element in elements {
            if let Some(id) = element.attribute("id")? {
                push(&mut ids, (id, element))?;
            }
        }
        ids.sort_unstable_by(|a, b| (a.1.name(), &a.0).cmp(&(b.1.name(), &b.0)));
        Ok(Self(ids))
    }

    /// The element called `name` that an attribute of `from` points at. Exporters do give one id
    /// to elements of different names.
    pub fn follow(&self, from: Element, attribute: &str, name: &str) -> Result<Element<'a>> {
        let url = from.required(attribute)?;
        let wanted = (name, url.strip_prefix('#').unwrap_or(&url));
        let first = self.0.partition_point(|(id, element)| (element.name(), &**id) < wanted);
        let mut found =
            self.0[first..].iter().take_while(|(id, element)| (element.name(), &**id) == wanted);
        from.check(|| match (found.next(), found.next()) {
            (Some(&(_, element)), None) => Ok(element),
            (None, _) => Err(fail!(File, "this file has no <{name}> \"{url}\"")),
            _ => Err(fail!(File, "more than one <{name}> has the id \"{url}\"")),
        })
    }
}
