//! Messages and mailboxes.

use std::io::{Cursor, Write};

use encoding_rs::GBK;
use serde_json::json;

use crate::pdf::{create_pdf, draw_latin};
use crate::{Workspace, compress_gzip};

fn create_message(subject: &str, kind: &str, body: &str) -> String {
    format!(
        "From: a@example.org\r\nSubject: {subject}\r\nMIME-Version: 1.0\r\nContent-Type: {kind}\r\n\r\n{body}\r\n"
    )
}

fn create_multipart(kind: &str, parts: &[String]) -> String {
    let body: String = parts.iter().map(|part| format!("--{kind}\r\n{part}\r\n")).collect();
    format!("multipart/{kind}; boundary={kind}\r\n\r\n{body}--{kind}--")
}

#[test]
fn message_yields_subject_one_body_and_readable_attachments() {
    let part = |kind: &str, body: &str| format!("Content-Type: {kind}\r\n\r\n{body}");
    let attached =
        |kind: &str, body: &str| format!("Content-Disposition: attachment\r\n{}", part(kind, body));
    let alternatives = create_multipart(
        "alternative",
        &[part("text/plain", "We won."), part("text/html", "<p>We <b>won</b>.")],
    );
    let parts = [
        format!("Content-Type: {alternatives}"),
        attached(
            "application/pdf",
            str::from_utf8(&create_pdf(&[draw_latin(9.0, 9, "The table")], &[])).unwrap(),
        ),
        attached("application/pdf", "%PDF-1.4 cut short"),
        attached("message/rfc822", &create_message("Tickets", "text/plain", "Sold out")),
        attached("text/vcard", "BEGIN:VCARD"),
    ];
    let mail = create_message("=?gbk?B?1+PH8g==?=", &create_multipart("mixed", &parts), "");
    assert_eq!(Workspace::new().extract_text("mail", mail), "足球 We won. The table Tickets Sold out");
}

#[test]
fn chinese_with_no_charset_is_read_from_eml_and_msg() {
    let (workspace, body) = (Workspace::new(), "本周六下午举行足球比赛，请大家准时到场。");
    let expected = format!("比赛通知 {body}");
    assert_eq!(
        workspace.extract_text("a.eml", GBK.encode(&create_message("比赛通知", "text/plain", body)).0),
        expected
    );
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for streams in [
        [("0037001F", wide("比赛通知")), ("1000001F", wide(body))],
        [
            ("0037001E", GBK.encode("比赛通知").0.into()),
            ("10130102", GBK.encode(&format!("<p>{body}</p>")).0.into()),
        ],
    ] {
        let mut file =
            cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new())).unwrap();
        for (name, content) in streams {
            file.create_stream(format!("__substg1.0_{name}")).unwrap().write_all(&content).unwrap();
        }
        assert_eq!(workspace.extract_text("a.msg", file.into_inner().into_inner()), expected);
    }
}

#[test]
fn mailbox_yields_one_document_per_message_also_in_a_directory() {
    let workspace = Workspace::new();
    let bodies = ["From here on\r\nwe train daily", ">From the coach", "Thanks"];
    let mailbox = String::from_iter(bodies.map(|body| {
        format!("From - Mon Jan  4 09:30:00 2027\r\n{}\r\n", create_message("Hi", "text/plain", body))
    }));
    workspace.write("mail/club/Inbox", &mailbox);
    workspace.write("old.gz", compress_gzip(mailbox.as_bytes()));
    let texts = json!(["Hi\nFrom here on\r\nwe train daily\n", "Hi\nFrom the coach\n", "Hi\nThanks\n"]);
    assert_eq!(
        [workspace.read_field("mail", "text"), workspace.read_field("old.gz", "text")],
        [texts.clone(), texts]
    );
    assert_eq!(workspace.read_field("mail", "id")[2], "mail/club/Inbox:3");
    assert_eq!(workspace.read_field("mail", "label"), json!(["club", "club", "club"]));
}

#[test]
fn message_nesting_has_a_limit() {
    let workspace = Workspace::new();
    workspace.write(
        "deep",
        (0..40).fold(create_message("A", "text/plain", "goal"), |inner, _| {
            create_message("Fwd", "message/rfc822", &inner)
        }),
    );
    let outcome = workspace.run("text deep");
    assert!(
        outcome.stderr.contains("nested deeper") || outcome.stdout.matches("Fwd").count() < 40,
        "{}",
        outcome.stdout
    );
}

#[test]
fn signature_and_quotation_are_left_out() {
    let workspace = Workspace::new();
    let endings = [
        "\nOn Mon, 4 Jan 2027 at 09:00, Ann <ann@example.org> wrote:\n> Invoice\n>\n> Receipt",
        "\nOn Mon, 4 Jan 2027 at 09:00, Ann <\nann@example.org> wrote:\n\nInvoice",
        "\n-----Original Message-----\nFrom: Ann\nSent: Monday\nSubject: Invoice\n\nInvoice",
        "\nFrom: Ann <ann@example.org>\nSent: Monday\nTo: Bo\nSubject: Invoice\n\nInvoice",
        "\n------------------ 原始邮件 ------------------\n发件人: 安\n主题: 发票\n\n发票已开",
        "\n发件人：安\n发送时间：2027年1月4日\n收件人：博\n主题：发票\n发票已开",
        "\n在 2027-01-04 09:00:00，\"安\" <ann@example.org> 写道：\n>发票已开",
        "-- \nAnn, Accounts",
        "\nKind regards,\nAnn Lee\nAccounts Payable\nSend invoices to ap@example.org",
        "\nThanks,\nAnn\n\nThis email and its attachments are confidential.",
        "\n此致\n敬礼\n王安\n财务部 发票请寄到公司",
        "\n王安\n财务部\n电话：010-0000",
        "\nSent from my iPhone",
    ];
    for ending in endings {
        let message = create_message(
            "Re: Hi",
            "text/plain; charset=utf-8",
            &format!("Thanks!\nMy parcel is late.\n{ending}"),
        );
        assert_eq!(workspace.extract_text("a.eml", message), "Re: Hi Thanks! My parcel is late.", "{ending}");
    }
    let page = "<blockquote type=cite><p>Invoice<blockquote>Older</blockquote></blockquote>My parcel is late.<div class=gmail_signature>Accounts</div>";
    assert_eq!(
        workspace.extract_text("a.eml", create_message("Hi", "text/html", page)),
        "Hi My parcel is late."
    );
}

#[test]
fn forward_and_inline_answers_keep_their_text() {
    let workspace = Workspace::new();
    let forwarded =
        "From: Ann <ann@example.org>\nDate: Monday\nSubject: Parcel\nTo: Bo\n\nIt is late.\n\nRegards,\nAnn";
    for (subject, body, expected) in [
        (
            "Hi",
            format!("Can you take this?\n\n---------- Forwarded message ---------\n{forwarded}"),
            "Can you take this? Parcel It is late.",
        ),
        ("FW: Hi", format!("Can you take this?\n\n{forwarded}"), "Can you take this? Parcel It is late."),
        ("Re: Hi", "收到，\n\n> It is late.".into(), "收到， It is late."),
        ("Re: Hi", "> When?\nOn Monday.\n> Where?\nAt the depot.".into(), "On Monday. At the depot."),
        (
            "Hi",
            "Book this:\nFrom: Oslo\nTo: Rome\nDate: May\nThanks.\nI also need a hotel near the station."
                .into(),
            "Book this: From: Oslo To: Rome Date: May Thanks. I also need a hotel near the station.",
        ),
    ] {
        let message = create_message(subject, "text/plain; charset=utf-8", &body);
        assert_eq!(workspace.extract_text("a.eml", message), format!("{subject} {expected}"));
    }
}

#[test]
fn unreadable_attachment_gives_a_warning_in_the_row() {
    let workspace = Workspace::new();
    let parts = [
        "\r\nA late goal".to_owned(),
        "Content-Type: application/pdf; name=a.pdf\r\n\r\n%PDF-1.4 cut".to_owned(),
    ];
    let message = create_message("Hi", &create_multipart("mixed", &parts), "");
    workspace.write("a.eml", &message);
    let rows = workspace
        .run("classify a.eml --format jsonl")
        .assert_success()
        .assert_stderr_contains(&["warning: a.eml", "a.pdf"])
        .parse_rows();
    assert!(
        rows[0]["nearest"].is_string()
            && rows[0]["warning"]
                .as_str()
                .unwrap()
                .contains("\"a.pdf\" could not be read: the PDF is damaged")
    );
    for format in ["table", "csv"] {
        assert!(
            workspace.run(&format!("classify a.eml --format {format}")).stdout.contains("could not be read")
        );
    }
}

#[test]
fn mail_formats_and_false_charsets_give_the_same_text() {
    let (workspace, body) = (Workspace::new(), "本周六下午举行足球比赛");
    let message = create_message("足球", "text/plain; charset=utf-8", body);
    let files: [Vec<u8>; 6] = [
        message.replace("\r\n", "\r").into(),
        format!("{}   \n{message}<?xml version='1.0'?><plist/>", message.len()).into(),
        format!("From \r\n{message}").into(),
        format!("From a Mon Jan  4 09:30:00 2027\n>From - Mon Jan  4 09:30:00 2027\n{message}").into(),
        message.replacen("足球", "=?gbk?Q?=D7=E3=C7?=\r\n =?gbk?B?8g==?=", 1).into(),
        GBK.encode(&create_message("=?gbk?B?1+PH8g==?=", "text/plain; charset=us-ascii", body)).0.into(),
    ];
    for content in files {
        assert_eq!(
            workspace.extract_text("a", &content),
            format!("足球 {body}"),
            "{}",
            content.escape_ascii()
        );
    }
    let attachment =
        [&[2, 0x0F, 0x80, 6, 0][..], &(body.len() as u32).to_le_bytes(), body.as_bytes(), &[0, 0]].concat();
    assert_eq!(
        workspace.extract_text("winmail.dat", [&b"\x78\x9F\x3E\x22\0\0"[..], &attachment].concat()),
        body
    );
    assert_eq!(
        workspace.extract_text("paper", "Received: 4 May\nAbstract: Wheat\n\nRye"),
        "Received: 4 May Abstract: Wheat Rye"
    );
    workspace.write("b", create_message("Hi", "application/pkcs7-mime; smime-type=enveloped-data", "MIAG"));
    workspace.run("text b").assert_failure(&["Encrypted mail"]);
}

#[test]
#[ignore = "needs ../shared"]
fn short_messages_are_classified_despite_signatures_and_quotations() {
    for kind in ["signature", "quote"] {
        let directory = std::path::absolute(format!("../shared/documents/short/mail/{kind}")).unwrap();
        let mut command =
            Workspace::new().create_command("eval --domains billing,delivery,login --format json");
        let output = crate::CommandOutput::new(command.current_dir(&directory).arg(".").output().unwrap());
        assert!(output.assert_success().parse_json()["accuracy"].as_f64().unwrap() >= 0.8, "{kind}");
    }
}
