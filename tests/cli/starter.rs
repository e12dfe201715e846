//! The built-in library, on texts outside its training set.

use serde_json::json;

use crate::{Workspace, get_column, read_fixture};

#[test]
fn read_only_commands_default_to_the_starter_library() {
    let workspace = Workspace::new();
    workspace.write("report.pdf", read_fixture("article.pdf"));
    let rows = workspace.run("classify report.pdf inbox --format jsonl").assert_success().parse_rows();
    assert_eq!(get_column(&rows, "domain"), json!(["economy", "food", "sports", "medical", "economy"]));
    assert_eq!(
        workspace.run("eval corpus/economy corpus/sports --format json").assert_success().parse_json()["accuracy"],
        1.0
    );
    workspace.run("plot report.pdf -o report.png").assert_success();
    workspace.run("add corpus").assert_failure(&["--library"]);
}

#[test]
fn starter_has_bilingual_domains_and_no_texts() {
    let workspace = Workspace::new();
    let info = workspace.run("info --format json").assert_success().parse_json();
    let domains = info["domains"].as_array().unwrap();
    for name in "economy education computer literature art environment law medical sports politics military"
        .split(' ')
    {
        assert!(domains.iter().any(|domain| domain["domain"] == name), "{name}");
    }
    assert!(domains.len() == 34 && info["holds_texts"] == false && info["basis"] == "simulated");
    assert!(domains.iter().all(|domain| !domain["chinese_name"].as_str().unwrap().is_ascii()));
    assert!(std::fs::metadata("spectra/starter.library").unwrap().len() <= 2_000_000);

    let library = textral::Library::starter();
    let is_address = |term: &str| {
        term.contains('@') || [".com", ".edu", ".org", ".net"].iter().any(|end| term.contains(end))
    };
    assert!(
        (0..domains.len()).flat_map(|domain| library.lexicon(domain)).all(|entry| !is_address(entry.term))
    );
}

#[test]
fn generic_english_has_no_domain() {
    let texts = [
        (
            Some("law"),
            "The appeal court overturned the conviction, ruling that the judge had misdirected the jury. Lawyers for the defendant said that they would sue for damages.",
        ),
        (
            Some("education"),
            "Teachers say the new curriculum leaves pupils too little time for homework, and that many schools cannot prepare their students for the exams.",
        ),
        (
            Some("military"),
            "The navy sent two destroyers and a submarine to the exercise, where troops practised landing under artillery and missile fire.",
        ),
        (
            None,
            "I woke up late, so we went for a walk with the dog and talked about what to get my sister. It was nice to see them all again, and I hope that we can do it soon.",
        ),
        (
            None,
            "Please let me know if you have any questions about this, and I will get back to you as soon as I can. Thank you very much for your time.",
        ),
    ];
    let workspace = Workspace::new();
    for (domain, text) in texts {
        assert_eq!(
            workspace.run_with_stdin("classify - --format jsonl", text).assert_success().parse_rows()[0]["domain"],
            json!(domain),
            "{text}"
        );
    }
}

#[test]
fn clear_queries_and_office_documents_get_their_domain_and_greetings_none() {
    let texts = [
        (Some("sports"), "football"),
        (Some("economy"), "股票"),
        (Some("economy"), "interest rates"),
        (Some("travel"), "去海边度假"),
        (None, "thank you"),
        (None, "你好"),
        (
            Some("contracts"),
            "The Supplier shall deliver the Goods by 1 May. Either party may end this Agreement on thirty days' written notice.",
        ),
        (
            Some("contracts"),
            "乙方应于每月五日前向甲方支付租金。任何一方违约，应赔偿对方损失。本合同自双方签字之日起生效。",
        ),
        (
            Some("invoices"),
            "Invoice 2041\nDesk lamp, 2 x 19.90\nSubtotal 39.80\nVAT 7.96\nTotal due within 14 days: 47.76",
        ),
        (
            Some("resumes"),
            "求职意向：会计。教育背景：本科。工作经历：五年，熟练掌握办公软件。自我评价：认真负责。",
        ),
    ];
    let library = textral::Library::starter();
    texts.iter().for_each(|(domain, text)| assert_eq!(library.classify(text).domain(), *domain, "{text}"));
}
