//! An exported library must not leak private words.

use std::collections::HashSet;

use textral::text::TermKind;
use textral::{IfExists, Library, Method, TrainingSet};

use crate::build;

const SUBJECTS: [(&str, &str); 3] = [
    ("billing", "invoice refund charge payment overdue receipt balance statement"),
    ("delivery", "parcel courier shipping delay warehouse tracking package address"),
    ("login", "password account reset locked browser error session screen"),
];

/// Generates 300 records, each with its unique words. Every tenth also has a near-duplicate.
fn generate_records() -> (TrainingSet, Vec<[String; 4]>) {
    let (mut set, mut random) = (TrainingSet::new(), fastrand::Rng::with_seed(11));
    let secrets = (0..300).map(|number| {
        let mut letters = || (0..9).map(|_| random.lowercase()).collect::<String>();
        let (surname, mailbox) = (letters(), letters());
        let [phone, card] =
            [10, 15].map(|digits| random.u64(10_u64.pow(digits)..10_u64.pow(digits + 1)).to_string());
        let (label, words) = SUBJECTS[number % 3];
        let words = random.choose_multiple(words.split(' '), 4).join(" ");
        let text = format!(
            "Dear team, {surname} asks about {words}. Call {phone}, card {card}, or {mailbox}@example.com"
        );
        set.add(label, &number.to_string(), &text).unwrap();
        if number % 10 == 0 {
            let other = SUBJECTS[(number + number / 10 % 2) % 3].0;
            set.add(other, "copy", &format!("Forwarded: {}. Thanks", text.replace("asks", "complains")))
                .unwrap();
        }
        [surname, phone, card, mailbox]
    });
    let secrets = secrets.collect();
    (set, secrets)
}

fn collect_terms(library: &Library) -> HashSet<String> {
    let entries = (0..library.domains().len()).flat_map(|domain| library.lexicon(domain));
    let word_entries = entries.filter(|entry| entry.kind != TermKind::Subword);
    word_entries.flat_map(|entry| entry.term.split(' ').map(str::to_owned)).collect()
}

#[test]
fn singleton_terms_leak_into_no_lexicon_or_verdict() {
    let (set, secrets) = generate_records();
    for method in [Method::Carriers, Method::Paper] {
        let library = build(&set, method);
        let shared = Library::from_bytes(&library.to_bytes().unwrap()).unwrap();
        let terms = collect_terms(&shared);
        assert!(terms.contains("refund") && library.exports_exactly());
        for secret in secrets.as_flattened() {
            assert!(!terms.contains(secret) && !terms.contains(&secret[..5]), "{method}: {secret}");
        }
        // A number from the training set is out of vocabulary, like any other number.
        for [_, phone, card, _] in &secrets {
            assert_eq!(shared.classify(&format!("{phone} {card}")).nearest, None);
            assert_eq!(
                shared.classify(&format!("refund {card}")),
                shared.classify("refund 4111111111111111")
            );
        }
        let texts = Vec::from_iter(set.documents().map(|document| document.text));
        assert_eq!(shared.classify_all(&texts), library.classify_all(&texts));
    }
}

#[test]
fn common_singleton_weight_is_independent_of_position() {
    let mut set = generate_records().0;
    let words = ["giraffe", "lantern", "umbrella", "violin", "pumpkin"];
    set.add("billing", "odd", &words.join(&format!(" {}", "refund ".repeat(15)))).unwrap();
    let library = build(&set, Method::Carriers);
    let entries = library.lexicon(0).into_iter().filter(|entry| entry.kind == TermKind::Word);
    let weights =
        Vec::from_iter(entries.filter(|entry| words.contains(&entry.term)).map(|entry| entry.weight));
    assert!(
        weights.len() == words.len() && weights.iter().all(|&weight| weight == weights[0]),
        "{weights:?}"
    );
}

/// The fixture holds 60 such records. Its surnames start with `zq`, and its numbers with `555`.
#[test]
fn export_of_an_earlier_library_is_as_safe_with_or_without_its_texts() {
    let is_secret = |term: &String| term.starts_with("zq") || term.starts_with("555");
    let directory = tempfile::tempdir().unwrap();
    for name in ["format-2-records", "format-2-records-export"] {
        let old = Library::open(format!("tests/fixtures/{name}.library")).unwrap();
        assert!(
            collect_terms(&old).iter().filter(|term| is_secret(term)).count() > 100 && !old.exports_exactly()
        );
        old.export(directory.path().join(name), IfExists::Refuse).unwrap();
        let copies = [
            Library::open(directory.path().join(name)).unwrap(),
            Library::from_bytes(&old.to_bytes().unwrap()).unwrap(),
        ];
        for copy in copies {
            assert_eq!(Vec::from_iter(collect_terms(&copy).into_iter().filter(is_secret)), [""; 0], "{name}");
            let copy = copy.with_reject_rate(0.0).unwrap();
            SUBJECTS
                .iter()
                .for_each(|(label, words)| assert_eq!(copy.classify(words).domain(), Some(*label)));
            let entries = copy.lexicon(0).into_iter().filter(|entry| entry.kind == TermKind::Word);
            let singletons = entries.filter(|entry| ["giraffe", "pumpkin"].contains(&entry.term));
            let weights = Vec::from_iter(singletons.map(|entry| entry.weight));
            assert!(weights.len() == 2 && weights[0] == weights[1], "{name}: {weights:?}");
        }
    }
}

fn create_export(set: &TrainingSet) -> Library {
    Library::from_bytes(&build(set, Method::Carriers).to_bytes().unwrap()).unwrap()
}

/// Returns the distance of `control_name` to the domain, minus that of `name`.
fn measure_preference(library: &Library, domain: &str, [name, control_name]: [&str; 2]) -> f64 {
    let position = library.position(domain).unwrap();
    let measure_distance =
        |name| library.analyze(&format!("{name} asks")).against(position).unwrap().distance;
    measure_distance(control_name) - measure_distance(name)
}

/// Two libraries differ only in which of two names one text has. Both must rank the names equally.
#[test]
fn distances_do_not_distinguish_a_canary_name_from_a_control() {
    let pairs = [["johnson", "murphy"], ["ramirez", "nguyen"], ["patel", "schmidt"], ["王建国", "李秀英"]];
    for names in pairs {
        let preferences = names.map(|name| {
            let mut set = TrainingSet::new();
            for (label, words) in SUBJECTS {
                let words = Vec::from_iter(words.split(' '));
                (0..4).for_each(|index| {
                    set.add(label, "", &format!("asks {}", words[2 * index..][..2].join(" "))).unwrap()
                });
            }
            set.add("billing", "planted", &format!("{name} refund")).unwrap();
            measure_preference(&create_export(&set), "billing", names)
        });
        assert!((preferences[0] - preferences[1]).abs() < 0.02, "{names:?}: {preferences:?}");
    }
}

/// Short Chinese texts have characters as terms, and a name's characters are mostly common words.
#[test]
fn characters_do_not_distinguish_a_chinese_canary_name_from_a_control() {
    let texts = [
        ("billing", "申请退款 发票金额有误 账单已经逾期 重复扣款"),
        ("delivery", "包裹还没有到 快递送错地址 仓库尚未发货 物流信息不更新"),
    ];
    for names in [["赵丽华", "黄俊杰"], ["吴国栋", "徐文博"], ["胡晓峰", "郭淑芬"]] {
        let [first, second] = names.map(|name| {
            let mut set = TrainingSet::new();
            for (label, lines) in texts {
                lines.split(' ').for_each(|line| set.add(label, "", line).unwrap());
            }
            set.add("billing", "planted", &format!("{name}，申请发票")).unwrap();
            collect_terms(&create_export(&set))
        });
        assert!(first.contains("票"));
        assert_eq!(first, second, "{names:?}");
    }
}

const MAIL: &str = "Zqorvath here. Refund the overdue invoice to card 5554111122223333, or call 5550104477.";
const REPLY: &str = "We apologise sincerely, and our accountant will examine the ledger tomorrow morning, compare every \
                     entry against the bank records, and telephone before lunch with a complete explanation.";

#[test]
fn mail_and_the_replies_that_quote_it_are_one_text() {
    for reply_count in [1, 3, 12] {
        let mut set = generate_records().0;
        set.add("billing", "mail", MAIL).unwrap();
        let mut random = fastrand::Rng::with_seed(reply_count);
        for index in 0..reply_count {
            let padding =
                Vec::from_iter((0..60).map(|_| String::from_iter((0..7).map(|_| random.lowercase()))))
                    .join(" ");
            let reply = format!("Dear Zqorvath, {padding}. {REPLY}\n> {MAIL}");
            set.add(SUBJECTS[index as usize % 3].0, "reply", &reply).unwrap();
        }
        let terms = collect_terms(&create_export(&set));
        assert!(
            !terms.iter().any(|term| term.starts_with("zqorv") || term.starts_with("555")),
            "{reply_count}"
        );
    }
}

#[test]
fn number_or_an_address_needs_ten_independent_texts() {
    for (text_count, is_kept) in [(9, false), (10, true)] {
        let (mut set, mut random) = (generate_records().0, fastrand::Rng::with_seed(2));
        for _ in 0..text_count {
            let padding =
                Vec::from_iter((0..30).map(|_| String::from_iter((0..7).map(|_| random.lowercase()))))
                    .join(" ");
            set.add(
                "billing",
                "",
                &format!("zqproduct {padding} 5550104477 or 4929 7731 8802 6619, zqann@zqfirm.example"),
            )
            .unwrap();
        }
        let terms = collect_terms(&create_export(&set));
        assert!(terms.contains("zqproduct"));
        for term in ["5550104477", "7731", "zqann", "zqfirm.example"] {
            assert_eq!(terms.contains(term), is_kept, "{term} in {text_count} texts");
        }
    }
}

/// The fixture has that mail and a reply, and one text of `delivery` with the name Johnson.
#[test]
fn export_of_a_format_3_library_is_safe_with_or_without_its_texts() {
    let has_secret = |library: &Library| {
        collect_terms(library).iter().any(|term| term == "zqorvath" || term.starts_with("555"))
    };
    let measure_name = |library: &Library| {
        let control_names = ["murphy", "nguyen", "schmidt", "ramirez", "patel"];
        control_names
            .map(|control_name| measure_preference(library, "delivery", ["johnson", control_name]))
            .iter()
            .sum::<f64>()
            / 5.0
    };
    for name in ["format-3-records", "format-3-records-export"] {
        let old = Library::open(format!("tests/fixtures/{name}.library")).unwrap();
        let copy = Library::from_bytes(&old.to_bytes().unwrap()).unwrap();
        assert!(has_secret(&old) && !old.exports_exactly() && !has_secret(&copy), "{name}");
        assert!(
            measure_name(&copy) < measure_name(&old) / 2.0,
            "{name}: {} {}",
            measure_name(&copy),
            measure_name(&old)
        );
        SUBJECTS.iter().for_each(|(label, words)| assert_eq!(copy.classify(words).domain(), Some(*label)));
    }
}

#[test]
fn export_of_the_starter_library_classifies_the_same() {
    let (starter, texts) = (Library::starter(), [MAIL, REPLY, "央行宣布降息"]);
    let copy = Library::from_bytes(&starter.to_bytes().unwrap()).unwrap();
    assert_eq!(copy.classify_all(&texts), starter.classify_all(&texts));
}
