//! URDF and SRDF as people have them.

use crate::library::*;
use crate::loading::*;

#[test]
fn an_untidy_robot_loads() {
    let untidy = format!("\u{feff}\n<!-- a -- b -->{}", GRIPPER.replace('\n', "\r\n"));
    for text in [GRIPPER, &untidy] {
        let scene = load_robot(text, "").unwrap();
        let joints = scene.joints("world");
        let joints: Vec<_> = joints
            .iter()
            .map(|(name, it)| (name.as_str(), it.r#type, it.lower, it.upper))
            .collect();
        let wanted = [
            ("turn", BPA_CONTINUOUS, -UNLIMITED, UNLIMITED),
            ("wrist", BPA_REVOLUTE, 1.0, -1.0),
            ("open", BPA_PRISMATIC, 0.0, 0.04),
        ];
        assert_eq!(joints, wanted);
        assert!(scene.tree("palm").0.is_null());
        for (link, point, wanted) in [
            ("base", [0.3, 0.0, 0.0], 0.1),
            ("base", [0.0, 0.0, 0.5], 0.2),
            ("arm", [1.0, 0.0, 0.0], 0.05),
            ("left", [0.01, 0.01, 0.01], 0.0),
            ("right", [0.01, -0.01, 0.01], 0.0),
            ("right", [0.01, 0.01, 0.01], 0.01),
        ] {
            assert_near(gap(&scene.tree(link), point), wanted, 1e-7);
        }
    }
}

#[test]
fn dialects_give_the_same_robot() {
    let read = |text: &str| format!("{:?}", bpa::io::urdf::parse(text.as_bytes()).unwrap());
    let palm = "<link name=\"palm\"/>";
    for (old, new) in [
        ("0.01\"/></geometry>", "0.01\"/><drake:declare_convex/><sdf resolution='8'/></geometry>"),
        ("<box", "<material name='steel'/><box"),
        ("<link name=\"world\"/>", ""),
        ("0.1 0.1 0.1", " 0.1 "),
        (palm, "<link name='palm'><collision/></link>"),
        (palm, "<link name='palm'><collision name='a'><origin xyz='1 0 0'/></collision></link>"),
        ("<gazebo>", "<xacro:pelvis_sensors node='/sensors/imu' port='none'/><gazebo>"),
        ("<gazebo>", "<xacro:property name='pi' value='3.14'/><gazebo>"),
        ("<gazebo>", "<gazebo a='R&D'>R&D & co"),
        ("</robot>", "</robot>\n</robot> done <"),
        ("<capsule", "<drake:capsule"),
        (
            "<gazebo>",
            "<gazebo><include/><link><collision><geometry><box/></geometry></collision></link>",
        ),
        ("<gazebo>", "<macro name='steel'><material/></macro><gazebo>"),
        ("<gazebo>", "<sensor><collision>base</collision></sensor><gazebo>&copy;"),
        (palm, "<link name='palm'><self_filter><geometry><box/></geometry></self_filter></link>"),
    ] {
        assert_eq!(read(&edited(GRIPPER, old, new)), read(GRIPPER), "{new}");
    }
}

#[test]
fn an_undeclared_world_is_the_root() {
    let post = |name, x| link(name, "world", "fixed", &format!("<origin xyz='{x} 0 0'/>"), BALL);
    let text = format!("<robot>{}{}</robot>", post("a", 1), post("b", 4));
    let scene = load_robot(&text, "").unwrap();
    assert_eq!([scene.id("a"), scene.id("b")], [1, 2].map(|place| scene.id("world") + place));
    let two_roots = robot(BALL, &[post("a", 1)]);
    assert_refused(load_robot(&two_roots, ""), BPA_ERROR_FILE, &["\"world\" are both roots"]);
}

#[test]
fn pinocchios_capsules() {
    let cylinder = |name, x| {
        format!(
            "<collision name='{name}'><origin xyz='{x} 0 0'/>\
             <geometry><cylinder radius='0.1' length='1'/></geometry></collision>"
        )
    };
    let checking =
        "<collision_checking><capsule name='round'/><convex name='flat'/></collision_checking>";
    let base = format!("{}{}{checking}", cylinder("flat", 0), cylinder("round", 5));
    let other = link("other", "base", "fixed", "", &cylinder("round", 0));
    let scene = load_robot(&robot(&base, &[other]), "").unwrap();
    for (link, x, wanted) in [("base", 0.0, 0.5), ("base", 5.0, 0.4), ("other", 0.0, 0.5)] {
        assert_near(gap(&scene.tree(link), [x, 0.0, 1.0]), wanted, 1e-6);
    }
}

#[test]
fn soft_limits_tighten_the_hard_ones() {
    let hard = "<limit lower='-2' upper='3'/>";
    for (kind, limit, soft, wanted) in [
        ("revolute", hard, "soft_lower_limit='-1' soft_upper_limit='1.5'", (-1.0, 1.5)),
        ("prismatic", hard, "soft_lower_limit='-9' soft_upper_limit='1'", (-2.0, 1.0)),
        ("revolute", hard, "soft_lower_limit='1'", (1.0, 3.0)),
        ("revolute", hard, "", (-2.0, 3.0)),
        ("revolute", "", "soft_lower_limit='-1' soft_upper_limit='1'", (-1.0, 1.0)),
        ("continuous", hard, "soft_lower_limit='-1' soft_upper_limit='1'", (-UNLIMITED, UNLIMITED)),
    ] {
        let limits = format!("{limit}<safety_controller k_velocity='10' {soft}/>");
        let scene =
            load_robot(&robot(BALL, &[link("arm", "base", kind, &limits, "")]), "").unwrap();
        let (_, joint) = &scene.joints("base")[0];
        assert_eq!((joint.lower, joint.upper), wanted);
    }
}

#[test]
fn bad_urdf() {
    for (old, new, cause) in [
        ("0 0 0.3", "0 NaN 0.3", "link \"arm\": line 22, <origin>: xyz: \"NaN\""),
        ("0 0 0.3", "0 0", "found 2 numbers"),
        ("0 0 0.3", "0 0 ${height}", "line 22, <origin>: unexpanded xacro"),
        ("\"tet.stl", "\"$(find a)/tet.stl", "unexpanded xacro"),
        ("<link name=\"palm\"/>", "<link name='palm'><xacro:shapes/></link>", "unexpanded xacro"),
        ("<gazebo>", "<xacro:include filename='arm'/><gazebo>", "unexpanded xacro"),
        ("\"tet.stl", "\"gone.stl", "link \"right\": \"gone.stl\" was not found; tried"),
        ("\"tet.stl", "\"ftp://tet.stl", "model:// or file://"),
        ("\"tet.stl", "\"gripper.srdf", "gripper.srdf: only .stl"),
        ("radius=\"0.01\"", "radius='-1'", "<sphere>: radius"),
        ("radius=\"0.01\"", "radius='1' radius='2'", "duplicate"),
        ("<sphere radius=\"0.01\"/>", "<torus/>", "<torus>: not a sphere"),
        ("<sphere radius=\"0.01\"/>", "", "no <geometry> with a shape"),
        ("<sphere radius=\"0.01\"/>", "<sphere radius='1'/><drake:cone/>", "cone>: not a"),
        ("<sphere radius=\"0.01\"/>", "<drake:ellipsoid a='1' b='2'/>", "ellipsoid>"),
        ("<sphere radius=\"0.01\"/>", "<spere radius='1'/>", "<spere>: not a sphere"),
        (
            "<link name=\"palm\"/>",
            "<link name='palm'><collision><box/></collision></link>",
            "no <geometry>",
        ),
        ("0.1 -0.1 0.1", "0.1 0.1", "scale: found 2 numbers"),
        ("<gazebo>", "<xacro:camera parent='arm'/><gazebo>", "unexpanded xacro"),
        ("<gazebo>", "<xacro:camera parent='${a}'/><gazebo>", "unexpanded xacro"),
        ("<gazebo>", "<xacro:camera><origin/></xacro:camera><gazebo>", "unexpanded xacro"),
        ("<gazebo>", "<xacro:macro name='a'><link/></xacro:macro><gazebo>", "unexpanded xacro"),
        ("<gazebo>", "<xacro:if value='1'><xacro:arm/></xacro:if><gazebo>", "unexpanded xacro"),
        ("<gazebo>", "</robot><link name='late'/><gazebo>", "<link> comes after the end"),
        ("</robot>", "</robot><robot/>", "<robot> comes after the end"),
        (
            "<limit upper",
            "<safety_controller soft_upper_limit='a'/><limit upper",
            "soft_upper_limit",
        ),
        ("0 2 0", "0 0 0", "the axis is zero"),
        ("lower=\"1\"", "lower='nan'", "<limit>: lower"),
        ("continuous", "ball", "\"ball\" is not a type"),
        ("<parent link=\"arm\"/>", "<parent link='leg'/>", "no link \"leg\""),
        ("<parent link=\"arm\"/>", "<parent link='tip'/>", "a loop of joints"),
        ("<child link=\"tip\"/>", "<child link='arm'/>", "\"arm\" has a parent already"),
        ("<gazebo>", "<link name='stray'/><gazebo>", "\"world\" and \"stray\" are both roots"),
        ("<gazebo>", "<link name='arm'/><gazebo>", "\"arm\" is empty or used twice"),
        ("<mimic joint=\"open\" m", "<mimic joint='follow' m", "mimics is a loop"),
        ("</robot>", "", "cut short"),
        (GRIPPER, "<sdf version='1.6'><model/></sdf>", "SDF cannot be read"),
        (GRIPPER, "urdf/arm.urdf", "expected XML text"),
        (GRIPPER, &robot("", &[]), "no link has <collision>"),
    ] {
        assert_refused(
            load_robot(&edited(GRIPPER, old, new), ""),
            BPA_ERROR_FILE,
            &["URDF", cause],
        );
    }
    let srdf = edited(GRIPPER_SRDF, "link2=\"base\"", "");
    assert_refused(load_robot(GRIPPER, &srdf), BPA_ERROR_FILE, &["SRDF: line 4", "link2"]);
}

#[test]
fn geometry_that_would_be_lost_is_refused() {
    let shape = "<sphere radius='3'/>";
    let tool = format!("<link name='tool'>{BALL}</link>");
    let in_link = |text: &str| robot(&format!("{BALL}{text}"), &[]);
    let in_robot = |text: &str| robot(BALL, &[text.into()]);
    let with_entity =
        |value: &str| format!("<!DOCTYPE robot [<!ENTITY a {value}>]>{}", in_link("&a;&lt;"));
    for (text, cause) in [
        (in_robot("<include filename='hand.xacro'/>"), "unexpanded xacro"),
        (in_robot(&format!("<macro name='hand'>{tool}</macro><hand/>")), "unexpanded xacro"),
        (in_link("<insert_block name='shapes'/>"), "unexpanded xacro"),
        (in_robot("<xi:include href='hand.xml'/>"), "--xinclude"),
        (in_link("<x:include href='shapes.xml'/>"), "--xinclude"),
        (with_entity(&format!("\"{BALL}\"")), "&a; may hold geometry"),
        (with_entity("SYSTEM 'shapes.xml'"), "&a; may hold geometry"),
        (in_link(&tool), "<sphere>: misplaced"),
        (in_link(&format!("<visual>{BALL}</visual>")), "misplaced"),
        (in_link(&BALL.replace("collision", "Collision")), "misplaced"),
        (in_link(&BALL.replace("collision", "colision")), "misplaced"),
        (in_link(&BALL.replace("collision", "collisions")), "misplaced"),
        (in_link(&format!("<geometry>{shape}</geometry>")), "misplaced"),
        (in_link(shape), "misplaced"),
        (in_link(&edited(BALL, "</geometry>", &format!("</geometry>{shape}"))), "misplaced"),
        (in_link(&edited(BALL, "</geometry>", &format!("</geometry>{BALL}"))), "misplaced"),
        (in_link(&edited(BALL, "/>", &format!(">{shape}</sphere>"))), "misplaced"),
        (in_link(&format!("<collision><origin>{shape}</origin></collision>")), "misplaced"),
        (in_robot(BALL), "misplaced"),
        (in_robot(&format!("<group>{tool}</group>")), "misplaced"),
        (in_robot(&link("arm", "base", "fixed", BALL, "")), "misplaced"),
    ] {
        assert_refused(load_robot(&text, ""), BPA_ERROR_FILE, &[cause]);
    }
    assert!(load_robot(&with_entity("'only words'"), "").is_ok());
    for name in ["self_collision_checking", "collision_off"] {
        assert!(load_robot(&in_link(&BALL.replace("collision", name)), "").is_ok());
    }
}

#[test]
fn names_that_are_not_utf8_stay_distinct() {
    let links = ["T~r", "T^r", "Tür 2"].map(|name| link(name, "base", "fixed", "", ""));
    let latin_1 = |byte| match byte {
        b'~' => 0xfc,
        b'^' => 0xf6,
        _ => byte,
    };
    let bytes: Vec<_> = robot(BALL, &links).bytes().map(latin_1).collect();
    let names: Vec<_> =
        bpa::io::urdf::parse(&bytes).unwrap().into_iter().map(|it| it.name).collect();
    assert_eq!(names, ["base", "Tür", "Tör", "Tür 2"]);
}

#[test]
fn a_failed_add_leaves_the_scene_as_it_was() {
    let scene = load_robot(&robot(BALL, &[]), "").unwrap();
    let clash = robot(BALL, &[link("arm", "base", "fixed", "", BALL)]);
    let missing = edited(&clash, BALL, &mesh_collision("gone.stl"));
    let source = Source { urdf: &clash, ..Source::default() };
    assert_refused(source.add_to(&scene, ORIGIN), BPA_ERROR_ARGUMENT, &["base"]);
    let source = Source { prefix: "second/", ..source };
    assert_refused(source.add_to(&scene, zeroed()), BPA_ERROR_ARGUMENT, &["orientation"]);
    let broken = Source { urdf: &missing, ..source };
    assert_refused(broken.add_to(&scene, ORIGIN), BPA_ERROR_FILE, &["give a search path"]);
    assert!(!scene.hits(&zeroed(), &options()));
    source.add_to(&scene, ORIGIN).unwrap();
    assert!(scene.hits(&zeroed(), &options()));
}

#[test]
fn a_mesh_is_built_once_for_each_scale() {
    let tet = mesh_collision("tet.stl");
    let links = [
        link("same", "base", "fixed", "", &mesh_collision("package://seeds/tet.stl")),
        link("larger", "base", "fixed", "", &edited(&tet, "/>", " scale='2 2 2'/>")),
    ];
    let scene = load_robot(&robot(&tet, &links), "").unwrap();
    assert_eq!(scene.tree("base").0, scene.tree("same").0);
    assert_eq!(scene.tree("larger").info().max, [2.0; 3]);
}
