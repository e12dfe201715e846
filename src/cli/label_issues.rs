//! Reports a new library's confused domains and label issues.

use textral_core::model::ConfusedPair;

use crate::console::print_message;
use crate::library::Library;

const MAX_LISTED_PAIRS: usize = 5;
const MAX_LISTED_ISSUES: usize = 20;

/// Prints to standard error, since IDs must not affect standard output.
pub fn print_label_issues(library: &Library) {
    let pairs = library.confused_pairs();
    if !pairs.is_empty() {
        print_message("The domains that cross-validation confuses most:");
    }
    for ConfusedPair { domains: [first, second], examples, .. } in pairs.iter().take(MAX_LISTED_PAIRS) {
        let matching_examples = examples.iter().filter(|example| example.label == *first).count();
        print_message(format_args!(
            "  {first:?} taken for {second:?}: {matching_examples}, and the reverse: {}",
            examples.len() - matching_examples
        ));
    }
    let issues = library.suspects();
    match issues.len() {
        0 => {}
        1..=MAX_LISTED_ISSUES => print_message("These documents look mislabelled:"),
        count => print_message(format_args!("{count} documents look mislabelled. The clearest:")),
    }
    for issue in issues.iter().take(MAX_LISTED_ISSUES) {
        let (id, percent) = (&issue.id, (100.0 * issue.confidence).floor());
        print_message(format_args!(
            "  {id}: labelled {:?}, reads like {:?} ({percent}%)",
            issue.label, issue.nearest
        ));
    }
}
