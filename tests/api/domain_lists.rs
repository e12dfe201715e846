//! Lists of domains, as people type them.

use proptest::prelude::*;
use textral::domains::{DescriptionError, parse_domain_list};

use crate::create_seeded_config;

/// Each domain as `name` or `name=description`, between bars.
fn format_parsed_list(list: &str) -> String {
    let domains = parse_domain_list(list).unwrap_or_else(|error| panic!("{list:?}: {error}")).into_iter();
    let entries = domains.map(|domain| {
        format!("{}={}", domain.name, domain.description.text).trim_end_matches('=').to_owned()
    });
    Vec::from_iter(entries).join("|")
}

#[test]
fn every_separator_gives_the_same_names() {
    for list in [
        "sport,law,法律",
        "sport; law; 法律;",
        "sport，law、法律。",
        "sport；law；法律",
        "sport\tlaw\t法律",
        "sport | law | 法律",
        "sport, law, and 法律",
        "\u{FEFF}sport\r\n\r\nlaw\r法律",
        "sport, law,\n法律",
        "Domains:\n- sport\n* law\n•法律",
        "1. sport\n(2) law\n三、法律",
        "1. sport; 2. law; 3. 法律",
        "# Queues\nsport\nlaw\nSport\n法律\nLAW",
        r#"["sport", "law", "法律"]"#,
        "label\n\"sport\"\n\"law\"\n\"法律\"",
    ] {
        assert_eq!(format_parsed_list(list), "sport|law|法律", "{list:?}");
    }
}

#[test]
fn every_layout_gives_the_same_descriptions() {
    for list in [
        "sport: football, tennis\nlaw: courts",
        "sport: football, tennis; law: courts",
        "sport：football, tennis，law：courts",
        "sport - football, tennis\nlaw — courts",
        "sport - football, tennis; law - courts",
        "- **sport**: football, tennis\n- **law**: courts",
        "sport\tfootball, tennis\nlaw\tcourts",
        "sport (football, tennis)\nlaw: courts",
        "\"sport: football, tennis\"\nlaw: courts",
        "name,description\nsport,\"football, tennis\"\nlaw,courts",
        "sport,\"football, tennis\"\nlaw,courts",
        "sep=,\nOur queues,\n```csv\nname,description\nsport,\"football,\ntennis\"\nlaw,courts\n```",
        "编号;关键词;类别\n1;football, tennis;sport\n2;courts;law",
        "| Domain | Keywords |\n|---|:--|\n| sport | football, tennis |\n| law | courts |",
        "sport: football,\nlaw: courts\nSPORT: tennis",
    ] {
        assert_eq!(format_parsed_list(list), "sport=football, tennis|law=courts", "{list:?}");
    }
}

#[test]
fn punctuation_inside_names_is_kept() {
    for (list, expected) in [
        ("#sport, C#, C++", "#sport|C#|C++"),
        ("#sport #law", "#sport|#law"),
        ("#sport\n#law: courts", "#sport|#law=courts"),
        ("体育 法律", "体育|法律"),
        ("real estate, 3D printing, 2.5G, -1", "real estate|3D printing|2.5G|-1"),
        ("Sales - Asia\nSales - Europe", "Sales - Asia|Sales - Europe"),
        ("Arts, Crafts & Sewing\nToys\n\"Food, drink\"", "Arts, Crafts & Sewing|Toys|Food, drink"),
        ("bills: invoices; refunds, such as: fees\nlaw", "bills=invoices; refunds, such as: fees|law"),
    ] {
        assert_eq!(format_parsed_list(list), expected);
    }
}

#[test]
fn ambiguous_list_is_an_error() {
    assert_eq!(parse_domain_list("sport,football\nlaw,courts"), Err(DescriptionError::Ambiguous(1)));
    assert_eq!(parse_domain_list("toys\nfood, drink\nlaw"), Err(DescriptionError::Ambiguous(2)));
    assert_eq!(parse_domain_list("# sport\n# law"), Err(DescriptionError::Empty));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, ..create_seeded_config() })]

    #[test]
    fn displayed_entries_parse_to_the_same_domains(list in "([a-c体育#,;:|、（）()\"'\t\n=.1 -]| - |and |name){0,16}") {
        if let Ok(domains) = parse_domain_list(&list) {
            let displayed = Vec::from_iter(domains.iter().map(ToString::to_string)).join("; ");
            prop_assert_eq!(parse_domain_list(&displayed), Ok(domains), "{}", displayed);
        }
    }
}
