//! Checks the B+ invariants, for tests.

use super::Nodes;
use crate::math::Aabb;
use crate::with_simd;

/// Panics unless each node is reached once and has children, and each box holds all below it.
/// Walking by height puts all leaves at one depth. Returns the leaves in order.
pub fn validate(tree: &impl Nodes, leaf_box: &impl Fn(u32) -> Aabb) -> Vec<u32> {
    let (mut leaves, mut nodes) = (Vec::new(), Vec::new());
    if let Some((root, height)) = tree.root() {
        assert!(height as usize <= super::MAX_HEIGHT);
        below(tree, root, height, leaf_box, &mut leaves, &mut nodes);
    }
    nodes.sort_unstable();
    assert!(nodes.is_sorted_by(|a, b| a < b), "a node has two parents");
    leaves
}

fn below(
    tree: &impl Nodes,
    index: u32,
    height: u32,
    leaf_box: &impl Fn(u32) -> Aabb,
    leaves: &mut Vec<u32>,
    nodes: &mut Vec<u32>,
) -> Aabb {
    if height == 0 {
        leaves.push(index);
        return leaf_box(index);
    }
    nodes.push(index);
    let children = with_simd!(simd => tree.children(simd, index).0);
    assert!(!children.is_empty(), "node {index} has no children");
    Aabb::around(children.map(|lane| {
        let content = below(tree, tree.child(index, lane), height - 1, leaf_box, leaves, nodes);
        let stored = with_simd!(simd => {
            let (_, boxes) = tree.children(simd, index);
            Aabb { min: boxes.min.lane(lane), max: boxes.max.lane(lane) }
        });
        assert!(
            stored.contains(content),
            "node {index}, lane {lane}: {stored:?} does not hold {content:?}"
        );
        content
    }))
}
