//! Operations on a training set, and undoing them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use textral::library::{ConflictPolicy, HistoryEntry, Operation, TextKey, check_undo};
use textral::{Interrupt, Library, TrainingSet};

/// Each name, description, text and list of labels, by its stable ID.
type Values = BTreeMap<String, Value>;

/// Also checks that names are unique, and that every label has its domain.
fn collect_values(set: &TrainingSet) -> Values {
    let (state, mut values) = (json!(set), Values::new());
    for (table, fields) in [("domains", ["name", "description"]), ("documents", ["text", "labels"])] {
        for (id, record) in state[table].as_object().unwrap() {
            values.extend(fields.map(|field| (format!("{field} {id}"), record[field].clone())));
            let mut domain_ids = record["labels"]["domains"].as_array().into_iter().flatten();
            assert!(
                domain_ids.all(|domain_id| state["domains"].get(domain_id.to_string()).is_some()),
                "{state}"
            );
        }
    }
    let names = Vec::from_iter(set.domain_sizes().into_keys());
    assert!(
        names.len() == state["domains"].as_object().unwrap().len()
            && names.iter().all(|name| set.domain_named(name) == Some(name))
    );
    values
}

fn generate_operation(random: &mut fastrand::Rng) -> Operation {
    let mut choose = |words: &[&str]| words[random.usize(..words.len())].to_owned();
    let [name, other_name] = [(); 2].map(|()| choose(&["sport", "Sport", "law", "food", "art"]));
    let (id, text) =
        (choose(&["a", "b", "c", "a (2)"]), choose(&["goal", "court", "bread", "GOAL", "paint"]));
    let [class, other_class] =
        [&name, &other_name].map(|name| Some(name.clone()).filter(|_| random.usize(..5) > 0));
    match random.usize(..12) {
        0..4 => {
            let mut additions = Box::new(TrainingSet::new());
            let document = |label| textral::document::Document { id: id.clone(), label, text: text.clone() };
            let rows = [class, other_class].map(document)[..random.usize(1..=2)].to_vec();
            assert_eq!(
                if random.usize(..6) == 0 { additions.add_unlabelled(rows) } else { additions.add_all(rows) },
                []
            );
            Operation::Add { additions, on_conflict: *random.choice(ConflictPolicy::ALL).unwrap() }
        }
        4 => Operation::Remove { domains: vec![class], ids: Vec::new() },
        5 => Operation::Remove { domains: Vec::new(), ids: vec![id] },
        6 => Operation::RemoveExample { id, key: None, domain: class },
        7 => Operation::Move { id, key: None, from: class, to: other_class },
        8 => {
            Operation::Correct { id, text, domains: Vec::from_iter(class), keeps_other_labels: random.bool() }
        }
        9 => Operation::CreateDomain {
            domain: name,
            description: if random.bool() { text } else { String::new() },
        },
        10 => Operation::Describe { domain: name, description: text },
        _ => Operation::Rename { old: name, new: other_name, merge: random.bool() },
    }
}

struct Step {
    operation: Operation,
    entry: HistoryEntry,
    /// The previous value of each changed key.
    previous_values: BTreeMap<String, Option<Value>>,
}

/// A rejected operation must change nothing.
fn apply_operation(set: &mut TrainingSet, operation: Operation, steps: &mut Vec<Step>) -> bool {
    let before = collect_values(set);
    let (plan, after) = (set.apply_operation(&operation), collect_values(set));
    let changed_keys = before.keys().chain(after.keys()).filter(|key| before.get(*key) != after.get(*key));
    let previous_values =
        BTreeMap::from_iter(changed_keys.map(|key| (key.clone(), before.get(key).cloned())));
    assert_eq!(plan.as_ref().is_ok_and(|plan| plan.patch.has_effect()), !previous_values.is_empty());
    let Ok(plan) = plan else { return false };
    // The inverse must round-trip through JSON.
    let inverse = serde_json::from_str(&serde_json::to_string(&plan.patch).unwrap()).unwrap();
    let is_in_effect = !matches!(operation, Operation::Undo { .. });
    steps.push(Step { operation, entry: HistoryEntry { inverse, is_in_effect }, previous_values });
    true
}

fn collect_labels(set: &TrainingSet, text: &str) -> BTreeSet<String> {
    let documents = json!(set)["documents"].take();
    let copies = documents
        .as_object()
        .unwrap()
        .values()
        .filter(|copy| TextKey::from_text(copy["text"].as_str().unwrap()) == TextKey::from_text(text));
    copies
        .flat_map(|copy| copy["labels"]["domains"].as_array().into_iter().flatten().map(Value::to_string))
        .collect()
}

#[test]
fn undoing_a_random_operation_keeps_every_later_write_or_names_the_conflict() {
    let (mut random, mut outcome_counts) = (fastrand::Rng::with_seed(1), [0; 2]);
    for _ in 0..200 {
        let (mut set, mut steps) = (TrainingSet::new(), Vec::new());
        for _ in 0..16 {
            while !apply_operation(&mut set, generate_operation(&mut random), &mut steps) {}
            let index = random.usize(..steps.len());
            if !steps[index].entry.is_in_effect {
                continue;
            }
            let later_entries = Vec::from_iter(steps[index + 1..].iter().map(|step| step.entry.clone()));
            let (patch, before) = (steps[index].entry.inverse.clone(), set.clone());
            let check = check_undo(&set, &patch, &later_entries);
            outcome_counts[usize::from(check.is_ok() && !later_entries.is_empty())] += 1;
            if let Err(conflict) = check {
                assert!(conflict.entry_index.is_some(), "{:?}", steps[index].operation);
                continue;
            }
            assert!(apply_operation(&mut set, Operation::Undo { patch }, &mut steps));
            steps[index].entry.is_in_effect = false;

            let mut expected = collect_values(&before);
            for (key, value) in steps[index].previous_values.clone() {
                expected.remove(&key);
                expected.extend(value.map(|value| (key, value)));
            }
            assert_eq!(collect_values(&set), expected);
            for later_entries in steps[index + 1..].iter().filter(|step| step.entry.is_in_effect) {
                assert!(
                    later_entries
                        .previous_values
                        .keys()
                        .all(|key| !steps[index].previous_values.contains_key(key))
                );
                if let Operation::Correct { text, .. } = &later_entries.operation {
                    assert_eq!(collect_labels(&set, text), collect_labels(&before, text));
                }
            }
        }
    }
    assert!(outcome_counts.iter().all(|&count| count > 300), "{outcome_counts:?}");
}

#[test]
fn undoing_all_operations_in_reverse_gives_each_earlier_set() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..100 {
        let (mut set, mut steps, mut states) = (TrainingSet::new(), Vec::new(), Vec::new());
        for _ in 0..30 {
            let before = collect_values(&set);
            states.extend(
                apply_operation(&mut set, generate_operation(&mut random), &mut steps).then_some(before),
            );
        }
        for (step, expected) in steps.into_iter().zip(states).rev() {
            set.apply_operation(&Operation::Undo { patch: step.entry.inverse }).unwrap();
            assert_eq!(collect_values(&set), expected, "{:?}", step.operation);
        }
    }
}

#[test]
fn review_starts_with_the_largest_uncovered_cluster() {
    let library = Library::of_domains("sport, law").unwrap();
    let foods = ["bread", "soup", "cake", "pasta", "rice"]
        .map(|food| format!("A recipe to cook {food} in the kitchen"));
    let texts =
        [&["The striker scored in the football match".to_owned(), "Glaciers melt".into()][..], &foods]
            .concat();
    let order = library.review(&texts, None, 9);
    assert!(order[0] >= 2 && order.len() == texts.len(), "{order:?}");
}

#[test]
fn interrupted_comparison_stops() {
    use textral::similarity::{CompareOptions, Comparison, Measure};
    let (library, interrupt, mut options) =
        (Library::starter(), Interrupt::default(), CompareOptions::default());
    options.progress = Some(&interrupt);
    let comparison = Comparison::new(&library, "goal", "gold").with(options);
    assert_eq!(comparison.measure(Measure::Edit), Ok(2.0));
    interrupt.raise();
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| comparison.measure(Measure::Edit))).is_err()
    );
}
