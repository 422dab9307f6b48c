//! The seeded order in which mutants are tried.

use std::collections::BTreeMap;

use super::{Mutant, Stratum};

/// Strata take turns, as a uniform draw would be nearly all ordinary methods. So do the members within a
/// stratum, as one large table would otherwise stand for all static initialisers.
pub fn shuffle(mut mutants: Vec<Mutant>, seed: u64) -> Vec<Mutant> {
    let random = |text: &str| *blake3::hash(format!("{seed} {text}").as_bytes()).as_bytes();
    mutants.sort_by_cached_key(|mutant| random(&mutant.id));
    let mut by_member = turns(mutants, |mutant| (mutant.stratum, mutant.place.clone()));
    by_member.sort_by_cached_key(|(turn, mutant)| (*turn, random(&mutant.place)));
    let mut by_stratum = turns(by_member.into_iter().map(|(_, mutant)| mutant), |mutant| mutant.stratum);
    by_stratum.sort_by_key(|(turn, mutant)| turn / if mutant.stratum == Stratum::Method { 3 } else { 1 });
    by_stratum.into_iter().map(|(_, mutant)| mutant).collect()
}

/// Numbers each mutant within its group.
fn turns<G: Ord>(
    mutants: impl IntoIterator<Item = Mutant>,
    group: impl Fn(&Mutant) -> G,
) -> Vec<(usize, Mutant)> {
    let mut counts = BTreeMap::new();
    let numbered = mutants
        .into_iter()
        .map(|mutant| (*counts.entry(group(&mutant)).and_modify(|count| *count += 1).or_insert(0), mutant));
    numbered.collect()
}
