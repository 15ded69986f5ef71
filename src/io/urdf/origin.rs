//! Where a joint or a shape stands.

use crate::error::Result;
use crate::io::as_file_error;
use crate::io::text::{numbers, vector, words};
use crate::io::xml::Element;
use crate::math::{Direction, Pose, check_point};
use crate::{ensure, fail};
use glam::{DQuat, DVec3, DVec4};

fn triple(element: Element, name: &str, default: Option<DVec3>) -> Result<DVec3> {
    element.parsed(name, default, |text| {
        check_point("it", vector(words(text))?).map_err(as_file_error)
    })
}

pub fn read_origin(parent: Element) -> Result<Pose> {
    let Some(origin) = parent.find("origin") else {
        return Ok(Pose::IDENTITY);
    };
    let [roll, pitch, yaw] = triple(origin, "rpy", Some(DVec3::ZERO))?.to_array();
    let turned =
        DQuat::from_rotation_z(yaw) * DQuat::from_rotation_y(pitch) * DQuat::from_rotation_x(roll);
    let rotation = origin.parsed("quat_xyzw", Some(turned), |text| {
        ensure!(turned == DQuat::IDENTITY, File, "rpy gives a rotation too");
        let unit = DVec4::from_array(numbers(words(text))?).direction();
        unit.map(DQuat::from_vec4).ok_or_else(|| fail!(File, "the quaternion is zero"))
    })?;
    Ok(Pose::new(triple(origin, "xyz", Some(DVec3::ZERO))?, rotation))
}
