//! Scene queries of small robots, against kinematics of its own and a pair query for every pair.
//! That leaves out the broad phase, the rosters and the leeways, which are what it checks.

use super::draw::Draw;
use super::library::*;
use glam::{DAffine3, DQuat, DVec3};
use std::ptr::{null, null_mut};

const SWEEP_TOLERANCE: f64 = 1e-5;

#[derive(Clone, Copy)]
struct Joint {
    origin: DAffine3,
    axis: DVec3,
    slides: bool,
    /// The link whose value it takes, and the multiplier.
    leader: (usize, f64),
}

/// Its index is its id. Parents come first.
struct Body {
    parent: Option<usize>,
    local: DAffine3,
    joint: Option<Joint>,
    is_link: bool,
    is_removed: bool,
}

struct Model {
    scene: Scene,
    bodies: Vec<Body>,
}

/// The bodies are given one pose, and the joints a first and a last value.
struct Motion {
    bodies: Vec<u32>,
    poses: Vec<bpa_pose>,
    joints: Vec<u32>,
    values: [Vec<f64>; 2],
}

fn vector(draw: &mut Draw, scale: f64) -> DVec3 {
    DVec3::new(draw.tame(), draw.tame(), draw.tame()) * scale
}

fn words(vector: DVec3) -> String {
    format!("{} {} {}", vector.x, vector.y, vector.z)
}

fn affine(pose: bpa_pose) -> DAffine3 {
    DAffine3::from_rotation_translation(DQuat::from_array(pose.orientation), pose.position.into())
}

fn any_pose(draw: &mut Draw) -> bpa_pose {
    pose(vector(draw, 0.3), DQuat::from_scaled_axis(vector(draw, 1.0)))
}

fn collision(draw: &mut Draw) -> String {
    let size = vector(draw, 0.06).abs() + 0.01;
    let shape = match draw.below(5) {
        0 => format!("<box size='{}'/>", words(size)),
        1 => format!("<cylinder radius='{}' length='{}'/>", size.x / 2.0, 2.0 * size.z),
        2 => format!("<sphere radius='{}'/>", size.x / 2.0),
        _ => format!("<mesh filename='tet.stl' scale='{}'/>", words(size)),
    };
    let origin =
        format!("<origin xyz='{}' rpy='{}'/>", words(vector(draw, 0.03)), words(vector(draw, 0.8)));
    format!("<collision>{origin}<geometry>{shape}</geometry></collision>")
}

impl Model {
    fn new(draw: &mut Draw, obstacles: &[Tree]) -> Self {
        let root = Body {
            parent: None,
            local: DAffine3::IDENTITY,
            joint: None,
            is_link: false,
            is_removed: false,
        };
        let (mut bodies, mut srdf) = (vec![root], String::new());
        let mut urdf = format!("<link name='0'>{}</link>", collision(draw));
        for link in 1..3 + draw.below(6) {
            let parent = link - 1 - [0, 0, 0, 1, 2][draw.below(5)].min(link - 1);
            let (position, yaw) = (vector(draw, 0.06), draw.tame());
            let origin = DAffine3::from_rotation_translation(DQuat::from_rotation_z(yaw), position);
            let axis = vector(draw, 1.0).normalize_or(DVec3::Z);
            let kind = ["revolute", "revolute", "continuous", "continuous", "prismatic", "fixed"]
                [draw.below(6)];
            let leads = |leader: &usize| {
                bodies[*leader].joint.is_some_and(|joint| joint.leader.0 == *leader)
            };
            let leader = Some(draw.below(8 * link)).filter(|&leader| leader < link).filter(leads);
            let mimic = leader.map_or(String::new(), |leader| {
                format!("<mimic joint='{leader}' multiplier='-0.5'/>")
            });
            let count = [0, 1, 1, 1, 2][draw.below(5)];
            urdf += &format!(
                "<link name='{link}'>{}</link><joint name='{link}' type='{kind}'><parent link='{parent}'/>\
                 <child link='{link}'/><origin xyz='{}' rpy='0 0 {yaw}'/><axis xyz='{}'/>\
                 <limit lower='-2' upper='1'/>{mimic}</joint>",
                draw.list(count, collision).concat(),
                words(position),
                words(axis),
            );
            srdf += &format!("<disable_collisions link1='{parent}' link2='{link}'/>");
            let leader = leader.map_or((link, 1.0), |leader| (leader, -0.5));
            let joint = (kind != "fixed").then_some(Joint {
                origin,
                axis,
                slides: kind == "prismatic",
                leader,
            });
            bodies.push(Body {
                parent: Some(parent),
                local: origin,
                joint,
                is_link: true,
                is_removed: false,
            });
        }
        let [urdf, srdf] = [urdf, srdf].map(|text| format!("<robot name='robot'>{text}</robot>\0"));
        let source = bpa_robot_source {
            size: size_of::<bpa_robot_source>() as u32,
            urdf: urdf.as_ptr().cast(),
            srdf: srdf.as_ptr().cast(),
            search_paths: &c"tests/fuzz/seeds".as_ptr(),
            search_path_count: 1,
            ..zeroed()
        };
        let (scene, _) = Scene::of(&[]);
        checked(unsafe { bpa_robot_add(scene.0, &source, &ORIGIN, &mut 0) });
        let mut model = Self { scene, bodies }.in_order_of_ids();
        for _ in 0..draw.below(3) {
            let (tree, pose) = (&obstacles[draw.below(obstacles.len())], any_pose(draw));
            let pose =
                bpa_pose { position: pose.position.map(|coordinate| 2.0 * coordinate), ..pose };
            checked(unsafe { bpa_scene_add(model.scene.0, null(), tree.0, &pose, null_mut()) });
            model.bodies.push(Body {
                parent: None,
                local: affine(pose),
                joint: None,
                is_link: false,
                is_removed: false,
            });
        }
        model
    }

    /// The library numbers the links in an order of its own.
    fn in_order_of_ids(mut self) -> Self {
        let id = |link: usize| {
            let mut id = 0;
            checked(unsafe {
                bpa_scene_find(self.scene.0, format!("{link}\0").as_ptr().cast(), &mut id)
            });
            id as usize
        };
        let mut numbered: Vec<_> =
            self.bodies.drain(..).enumerate().map(|(link, body)| (id(link), body)).collect();
        numbered.sort_by_key(|(id, _)| *id);
        for (_, mut body) in numbered {
            body.parent = body.parent.map(id);
            body.joint.iter_mut().for_each(|joint| joint.leader.0 = id(joint.leader.0));
            self.bodies.push(body);
        }
        self
    }

    fn motion(&self, draw: &mut Draw) -> Motion {
        let (mut joints, mut count) = (null(), 0);
        checked(unsafe { bpa_robot_joints(self.scene.0, 0, &mut joints, &mut count) });
        let mut joints: Vec<_> =
            (0..count).map(|index| unsafe { (*joints.add(index)).id }).collect();
        let mut bodies = Vec::new();
        match draw.below(8) {
            0 => joints.truncate(1 + draw.below(4)),
            1 => joints.reverse(),
            2 => bodies.extend(
                Some(draw.below(self.bodies.len()))
                    .filter(|&id| !self.bodies[id].is_removed)
                    .map(|id| id as u32),
            ),
            _ => {}
        }
        let drives = |joint: u32, body: u32| {
            self.bodies[body as usize].joint.is_some_and(|own| own.leader.0 == joint as usize)
        };
        joints.retain(|&joint| !bodies.iter().any(|&body| drives(joint, body)));
        let scale = |joint: &u32| {
            if self.bodies[*joint as usize].joint.unwrap().slides { 0.1 } else { 2.3 }
        };
        let first: Vec<_> = joints
            .iter()
            .map(|joint| scale(joint) * (draw.tame() + 0.013 * f64::from(draw.byte())))
            .collect();
        let last = joints
            .iter()
            .zip(&first)
            .map(|(joint, first)| first + 0.2 * scale(joint) * draw.tame())
            .collect();
        Motion { poses: draw.list(bodies.len(), any_pose), bodies, joints, values: [first, last] }
    }

    /// Each body's pose in the world and in its parent's frame, and whether the motion moves it.
    fn placed(&self, motion: &Motion, time: f64) -> Vec<(DAffine3, DAffine3, bool)> {
        let mut placed: Vec<(DAffine3, DAffine3, bool)> = Vec::new();
        for (id, body) in self.bodies.iter().enumerate() {
            let (above, _, is_carried) = body
                .parent
                .map_or((DAffine3::IDENTITY, DAffine3::IDENTITY, false), |parent| placed[parent]);
            let free = motion.bodies.iter().position(|&listed| listed as usize == id);
            let turned = body.joint.and_then(|joint| {
                let place =
                    motion.joints.iter().position(|&listed| listed as usize == joint.leader.0)?;
                let [first, last] = motion.values.each_ref().map(|values| values[place]);
                let moved = joint.axis * (first + (last - first) * time) * joint.leader.1;
                Some(
                    joint.origin
                        * if joint.slides {
                            DAffine3::from_translation(moved)
                        } else {
                            DAffine3::from_quat(DQuat::from_scaled_axis(moved))
                        },
                )
            });
            let local = free.map(|place| above.inverse() * affine(motion.poses[place])).or(turned);
            placed.push((
                above * local.unwrap_or(body.local),
                local.unwrap_or(body.local),
                is_carried || local.is_some(),
            ));
        }
        placed
    }

    /// The distance of each pair that counts.
    fn gaps(&self, motion: &Motion, time: f64) -> Vec<([u32; 2], f64)> {
        let placed = self.placed(motion, time);
        let posed = |id: usize| {
            let (mut tree, (_, rotation, position)) =
                (null(), placed[id].0.to_scale_rotation_translation());
            if !self.bodies[id].is_removed {
                checked(unsafe {
                    bpa_scene_body(
                        self.scene.0,
                        null(),
                        id as u32,
                        null_mut(),
                        &mut tree,
                        null_mut(),
                    )
                });
            }
            (!tree.is_null()).then_some((tree, pose(position, rotation)))
        };
        let tests_all = motion.bodies.is_empty() && motion.joints.is_empty();
        let mount = |mut id: usize| {
            while self.bodies[id].is_link && self.bodies[id].joint.is_none() {
                id = self.bodies[id].parent.unwrap();
            }
            id
        };
        let counts = |&(a, b): &(usize, usize)| {
            (tests_all || placed[a].2 || placed[b].2)
                && !(self.bodies[b].is_link && self.bodies[b].parent == Some(a))
                && mount(a) != mount(b)
        };
        let pairs = (0..self.bodies.len()).flat_map(|b| (0..b).map(move |a| (a, b))).filter(counts);
        let gap = |(a, b): (usize, usize)| {
            let (first, second, mut nearest) = (posed(a)?, posed(b)?, zeroed());
            checked(unsafe {
                bpa_distance(first.0, &first.1, second.0, &second.1, UNLIMITED, 0, &mut nearest)
            });
            Some(([a as u32, b as u32], nearest.distance))
        };
        pairs.filter_map(gap).collect()
    }

    fn clearance(&self, motion: &Motion, time: f64) -> f64 {
        self.gaps(motion, time).iter().fold(UNLIMITED, |least, (_, gap)| least.min(*gap))
    }

    fn check(&self, motion: &Motion) {
        let ([from, to], gaps) = (motion.states(), self.gaps(motion, 0.0));
        let mut pairs = Vec::<bpa_pair>::new();
        checked(unsafe {
            bpa_scene_pairs(self.scene.0, &from, null(), Some(collect), user(&mut pairs))
        });
        assert!(pairs.iter().all(|pair| {
            gaps.iter().any(|(ids, gap)| *ids == [pair.body_a, pair.body_b] && *gap < 1e-6)
        }));
        for (ids, _) in gaps.iter().filter(|(_, gap)| *gap == 0.0) {
            assert!(
                pairs.iter().any(|pair| [pair.body_a, pair.body_b] == *ids),
                "{ids:?} was missed"
            );
        }
        assert_eq!(self.scene.hits(&from, &options()), !pairs.is_empty());
        let [found, wanted] =
            [self.scene.nearest(&from, &options()).contact.distance, self.clearance(motion, 0.0)];
        assert_near(found.min(100.0), wanted.min(100.0), 2e-6);

        let stop = self.scene.sweep(&from, &to, SWEEP_TOLERANCE);
        let is_hit = checked(unsafe {
            bpa_scene_sweep(
                self.scene.0,
                &from,
                &to,
                null(),
                SWEEP_TOLERANCE,
                null_mut(),
                null_mut(),
            )
        });
        assert!(
            stop.is_none_or(|time| self.clearance(motion, time) <= 2.0 * SWEEP_TOLERANCE),
            "a false hit"
        );
        let proved = if is_hit { stop.unwrap_or(1.0) } else { 1.0 };
        for time in (0..=12).map(|step| proved * f64::from(step) / 12.01).filter(|_| proved > 0.0) {
            assert!(self.clearance(motion, time) > 0.0, "a missed hit at {time}");
        }
    }

    fn change(&mut self, draw: &mut Draw, motion: &Motion) {
        let [id, parent] = [(); 2].map(|()| draw.below(self.bodies.len()));
        let is_there = !self.bodies[id].is_removed && !self.bodies[parent].is_removed;
        match draw.below(8) {
            0 | 1 => {
                checked(unsafe { bpa_scene_move(self.scene.0, &motion.states()[0]) });
                let placed = self.placed(motion, 0.0);
                self.bodies
                    .iter_mut()
                    .zip(placed)
                    .for_each(|(body, (_, local, _))| body.local = local);
            }
            2..5 if is_there && parent < id && !self.bodies[id].is_link => {
                checked(unsafe { bpa_scene_attach(self.scene.0, id as u32, parent as u32) });
                let placed = self.placed(
                    &Motion {
                        bodies: vec![],
                        poses: vec![],
                        joints: vec![],
                        values: [vec![], vec![]],
                    },
                    0.0,
                );
                (self.bodies[id].parent, self.bodies[id].local) =
                    (Some(parent), placed[parent].0.inverse() * placed[id].0);
            }
            5 if is_there && id > 1 => {
                checked(unsafe { bpa_scene_remove(self.scene.0, id as u32) });
                for other in id..self.bodies.len() {
                    let hangs = self.bodies[other]
                        .parent
                        .is_some_and(|parent| self.bodies[parent].is_removed);
                    self.bodies[other].is_removed |= other == id || hangs;
                }
            }
            _ => {}
        }
    }
}

impl Motion {
    fn states(&self) -> [bpa_state; 2] {
        self.values.each_ref().map(|values| bpa_state {
            joints: self.joints.as_ptr(),
            values: values.as_ptr(),
            joint_count: values.len(),
            ..state(&self.bodies, &self.poses)
        })
    }
}

pub fn run(bytes: &[u8]) {
    thread_local!(static OBSTACLES: Vec<Tree> = Tree::of_every_kind());
    let mut draw = Draw(bytes);
    let mut model = OBSTACLES.with(|obstacles| Model::new(&mut draw, obstacles));
    for _ in 0..8 {
        let motion = model.motion(&mut draw);
        model.check(&motion);
        model.change(&mut draw, &motion);
    }
}
