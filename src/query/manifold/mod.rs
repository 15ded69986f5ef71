//! Several contacts of two bodies, for an optimiser to keep apart at once.
//!
//! Each local minimum of the gap is a site (`minima`), and a site where the bodies lie flat on each
//! other has corners (`corners`). The first contact is given, so nothing here decides between hit and clear.

mod corners;
mod facet;
mod minima;
mod survey;
mod window;

use super::Contact;
use crate::error::Result;
use crate::walk::Body;
use arrayvec::ArrayVec;
use corners::Corners;
use facet::WAYS;
use minima::MAX_MINIMA;
use survey::{FLAT_COSINE, Survey};

/// Visits up to `most` contacts within `margin`, given the nearest or deepest. That stays first, though
/// it moves to a corner that ties with it.
pub fn manifold(
    [a, b]: [Body; 2],
    first: Contact,
    margin: f64,
    most: usize,
    visit: &mut dyn FnMut(Contact),
) -> Result<()> {
    let survey = Survey::new(a, b, first.distance, margin)?;
    let minima = survey.minima(first, most);
    if minima.len() == most {
        minima.into_iter().for_each(visit);
    } else {
        with_corners(&survey, &minima, most, visit);
    }
    Ok(())
}

// Its memory should not be on the stack during the search for minima.
#[inline(never)]
fn with_corners(survey: &Survey, minima: &[Contact], most: usize, visit: &mut dyn FnMut(Contact)) {
    let mut contacts = ArrayVec::<Contact, { MAX_MINIMA * (1 + WAYS) }>::new();
    contacts.extend(minima.iter().copied());
    let mut spare = ArrayVec::<Corners, MAX_MINIMA>::new();
    spare.extend(minima.iter().map(|site| survey.corners(site)));
    for (site, corners) in contacts.iter_mut().zip(&spare) {
        // In a flat contact the nearest point is any point, and would take a corner's place.
        let apart = |corner: &&Contact| corner.point_a.distance(site.point_a);
        let ties = corners.iter().filter(|it| (it.distance - site.distance).abs() <= survey.tie);
        let nearest = ties.min_by(|a, b| apart(a).total_cmp(&apart(b)));
        let nearest = nearest.filter(|it| apart(it) > survey.tie);
        if let Some(corner) = nearest.and_then(|&it| survey.confirm(it, FLAT_COSINE)) {
            *site = Contact { distance: site.distance, ..corner };
        }
    }
    // The sites take turns, so that each has its widest base before any has a further corner.
    for turn in 0..WAYS * minima.len() {
        if contacts.len() < most {
            let corners = &mut spare[turn % minima.len()];
            let farthest = take_farthest(corners, &contacts, survey.spacing);
            // It may be buried, where shells, members or a cloud's parts overlap.
            contacts.extend(farthest.and_then(|it| survey.confirm(it, FLAT_COSINE)));
        }
    }
    contacts.iter().copied().for_each(visit);
}

/// The corner farthest from the contacts that face its way. None is left once that is within `least`.
fn take_farthest(corners: &mut Corners, taken: &[Contact], least: f64) -> Option<Contact> {
    let room = |corner: &Contact| {
        let alike = taken.iter().filter(|it| it.normal.dot(corner.normal) > 0.0);
        alike.map(|it| it.point_a.distance(corner.point_a)).fold(f64::INFINITY, f64::min)
    };
    let (place, room) = corners.iter().map(room).enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
    if room <= least {
        corners.clear();
    }
    corners.swap_pop(place)
}
