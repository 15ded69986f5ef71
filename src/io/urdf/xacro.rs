//! Refuses text that xacro or XInclude has yet to expand, wherever a link or a shape could be lost.

use crate::error::Result;
use crate::fail;
use crate::io::xml::Element;
use crate::memory::push;

/// The elements of a URDF or an SRDF that are read. Expanded files do keep macros in the others.
const READ: [&str; 21] = [
    "robot",
    "link",
    "joint",
    "collision",
    "collision_checking",
    "geometry",
    "origin",
    "axis",
    "limit",
    "safety_controller",
    "parent",
    "child",
    "mimic",
    "mesh",
    "box",
    "sphere",
    "cylinder",
    "capsule",
    "disable_collisions",
    "enable_collisions",
    "disable_default_collisions",
];

pub fn refuse(robot: Element) -> Result<()> {
    let mut links = Vec::new();
    for link in robot.all("link") {
        push(&mut links, link.required("name")?)?;
    }
    links.sort_unstable();
    let is_link = |name: &str| links.binary_search_by(|link| (**link).cmp(name)).is_ok();
    check_attributes(robot)?;
    robot.children().filter(|&child| !is_stray(child, is_link)).try_for_each(check)
}

/// Old versions of xacro copied through the call of a macro that nothing defined. A tag is taken
/// for such a leftover unless it brings in a file, holds what is read, or names a link to build on.
fn is_stray(element: Element, is_link: impl Fn(&str) -> bool) -> bool {
    is_xacro(element)
        && !matches!(element.name(), "include" | "xacro:include" | "xacro:call" | "xacro:element")
        && !substitutes(element)
        && !element.values().any(|value| is_link(value.trim()))
        && !element.descendants().any(|inner| is_xacro(inner) || READ.contains(&inner.name()))
}

fn is_xacro(element: Element) -> bool {
    // Old versions of xacro needed no prefix.
    element.name().starts_with("xacro:")
        || matches!(element.name(), "include" | "macro" | "if" | "unless" | "insert_block")
}

fn substitutes(element: Element) -> bool {
    ["${", "$("].iter().any(|start| element.attributes_text().contains(start))
}

fn check_attributes(element: Element) -> Result<()> {
    if is_xacro(element) || substitutes(element) {
        return Err(element.blame(fail!(File, "unexpanded xacro; run xacro on the file first")));
    }
    Ok(())
}

fn check(element: Element) -> Result<()> {
    if !is_xacro(element) && element.name().ends_with(":include") {
        return Err(element.blame(fail!(File, "not expanded; run `xmllint --xinclude` first")));
    }
    if !is_xacro(element) && !READ.contains(&element.name()) {
        return Ok(());
    }
    check_attributes(element)?;
    element.children().try_for_each(check)
}
