//! Random robots, as the files that a user would bring.

use super::draw::Draw;
use super::shape::any_mesh;
use glam::DVec3;

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    /// Small spheres on long arms. Their bounds are tight, so rounding and bends show.
    Beads,
    /// A few stout links that often meet each other.
    Folding,
    /// Up to 40 links of any shape.
    Mixed,
    /// Several robots among hundreds of obstacles.
    Crowd,
}

pub struct Files {
    pub urdf: String,
    pub srdf: String,
    pub folder: tempfile::TempDir,
}

fn words(vector: DVec3) -> String {
    format!("{} {} {}", vector.x, vector.y, vector.z)
}

struct Generator<'d, 'a> {
    draw: &'d mut Draw<'a>,
    build: Build,
    /// The usual distance from one joint to the next.
    step: f64,
    folder: tempfile::TempDir,
    meshes: usize,
    /// Each link that has a joint, and that joint's unit: a radian or a step.
    joints: Vec<(usize, f64)>,
}

pub fn robot(build: Build, step: f64, draw: &mut Draw) -> Files {
    let count = match build {
        Build::Folding => 3 + draw.below(3),
        Build::Crowd => 3 + draw.below(8),
        Build::Beads | Build::Mixed => draw.log_uniform(2.0, 41.0) as usize,
    };
    let folder = tempfile::tempdir().unwrap();
    let mut generator = Generator { draw, build, step, folder, meshes: 0, joints: Vec::new() };
    let (mut urdf, mut srdf) = (generator.link(0, count), String::new());
    for link in 1..count {
        let is_branch = generator.draw.chance(0.15);
        let parent = if is_branch { generator.draw.below(link) } else { link - 1 };
        urdf += &(generator.link(link, count) + &generator.joint(parent, link));
        if generator.draw.chance(0.9) {
            srdf += &format!("<disable_collisions link1='{parent}' link2='{link}'/>");
        }
    }
    let Generator { draw, folder, .. } = generator;
    for _ in 0..draw.below(count / 2 + 1) {
        let [a, b] = [(); 2].map(|()| draw.below(count));
        srdf += &match draw.below(8) {
            0 => format!("<disable_default_collisions link='{a}'/>"),
            1..5 => format!("<enable_collisions link1='{a}' link2='{b}'/>"),
            _ => format!("<disable_collisions link1='{a}' link2='{b}'/>"),
        };
    }
    let [urdf, srdf] = [urdf, srdf].map(|text| format!("<robot name='robot'>{text}</robot>"));
    Files { urdf, srdf: if draw.chance(0.2) { String::new() } else { srdf }, folder }
}

impl Generator<'_, '_> {
    fn origin(&mut self, reach: f64) -> String {
        let turn = self.draw.vector() * 3.0;
        let square = (turn / 1.5).round() * std::f64::consts::FRAC_PI_2;
        let turn = self.draw.pick(&[DVec3::ZERO, square, turn]);
        format!("<origin xyz='{}' rpy='{}'/>", words(self.draw.vector() * reach), words(turn))
    }

    fn link(&mut self, link: usize, count: usize) -> String {
        let shapes = self.draw.pick(&[0, 1, 1, 1, 1, 1, 2, 4]).max(usize::from(link + 1 == count));
        let collisions: String = (0..shapes).map(|_| self.collision()).collect();
        format!("<link name='{link}'>{collisions}</link>\n")
    }

    fn collision(&mut self) -> String {
        let size = self.step
            * match self.build {
                Build::Beads => self.draw.log_uniform(1e-4, 0.3),
                Build::Folding => self.draw.uniform(0.4, 1.5),
                Build::Mixed | Build::Crowd => self.draw.log_uniform(0.1, 1.0),
            };
        let sides = (self.draw.vector().abs() * 0.8 + 0.2) * size;
        let round = format!("radius='{}' length='{size}'", sides.x / 3.0);
        let shape = match if self.build == Build::Beads { 0 } else { self.draw.below(9) } {
            0 => format!("<sphere radius='{}'/>", size / 2.0),
            1 => format!("<capsule {round}/>"),
            2 => format!("<cylinder {round}/>"),
            3 => format!("<box size='{}'/>", words(sides)),
            4 => format!(
                "<drake:ellipsoid xmlns:drake='drake' a='{}' b='{}' c='{}'/>",
                sides.x / 2.0,
                sides.y / 2.0,
                sides.z / 2.0
            ),
            _ => format!("<mesh filename='{}' scale='{size} {size} {size}'/>", self.mesh()),
        };
        let origin =
            if self.draw.chance(0.15) { String::new() } else { self.origin(self.step / 2.0) };
        format!("<collision>{origin}<geometry>{shape}</geometry></collision>")
    }

    fn mesh(&mut self) -> String {
        self.meshes += 1;
        let name = format!("{}.obj", self.meshes);
        let faces = any_mesh(self.draw).into_iter().map(|corners| {
            corners.map(|at| format!("v {}\n", words(at))).concat() + "f -3 -2 -1\n"
        });
        std::fs::write(self.folder.path().join(&name), faces.collect::<String>()).unwrap();
        name
    }

    fn joint(&mut self, parent: usize, link: usize) -> String {
        let (kind, unit) = match self.draw.below(if link == 1 { 17 } else { 20 }) {
            0..10 => ("revolute", 1.0),
            10..14 => ("continuous", 1.0),
            14..17 => ("prismatic", self.step / 2.0),
            17 => (self.draw.pick(&["fixed", "floating", "planar"]), 0.0),
            _ => ("fixed", 0.0),
        };
        let axes = [DVec3::X, DVec3::NEG_Y, DVec3::Z, self.draw.direction() * 3.0];
        let [lower, upper] = [-1.0, 1.0].map(|sign| sign * unit * self.draw.uniform(0.5, 3.5));
        let mut inner = format!(
            "{}<axis xyz='{}'/><limit lower='{lower}' upper='{upper}'/>",
            self.origin(self.step * 0.8),
            words(self.draw.pick(&axes))
        );
        if unit > 0.0 {
            if !self.joints.is_empty() && self.draw.chance(0.12) {
                let (source, source_unit) = self.draw.pick(&self.joints);
                let multiplier = self.draw.pick(&[1.0, -1.0, 0.3, -2.5]) * unit / source_unit;
                let offset = self.draw.pick(&[0.0, 0.7]) * unit;
                inner += &format!(
                    "<mimic joint='{source}' multiplier='{multiplier}' offset='{offset}'/>"
                );
            }
            self.joints.push((link, unit));
        }
        format!(
            "<joint name='{link}' type='{kind}'><parent link='{parent}'/><child link='{link}'/>\
             {inner}</joint>\n"
        )
    }
}
