//! Outputs never replace an input, are atomic, and are no more readable than their source.

use std::fs::File;

use crate::{CommandOutput, Workspace};

#[test]
fn no_output_replaces_an_input() {
    let workspace = Workspace::with_library();
    workspace.write("scan.png", workspace.read("inbox/flu.txt"));
    workspace.write("corpus/economy/confusion.png", workspace.read("corpus/economy/jobs.txt"));
    workspace.write("lib.svg", workspace.read("lib"));
    workspace.write("one/00001-a.txt.png", "The bank cut its rate.");
    workspace.write("a.txt", "The striker scored.");
    let read_all =
        || Vec::from_iter(workspace.list_files("").into_iter().map(|name| (workspace.read(&name), name)));
    let before = read_all();
    for command in [
        "plot scan.png -o ./scan.png",
        "plot -l lib.svg -o lib.svg",
        "build corpus -o corpus/economy/budget.txt --force",
        "build inbox/flu.txt --domain a --background corpus -o corpus/economy/budget.txt --force",
        "eval -l lib corpus/economy/confusion.png --domain economy --plot corpus/economy",
        "classify a.txt one/00001-a.txt.png --plot one --threads 1 --only sports",
    ] {
        workspace.run(command).assert_failure(&["would replace one of"]);
        assert!(read_all() == before, "{command}");
    }
    for _ in 0..2 {
        workspace.run("build corpus -o corpus/my.library --force").assert_success();
    }
}

#[cfg(unix)]
#[test]
fn failed_write_keeps_the_old_plot() {
    let workspace = Workspace::new();
    workspace.run("plot inbox/flu.txt -o a.png").assert_success();
    let (image, files) = (workspace.read("a.png"), workspace.list_files(""));
    workspace.run_limited("-f 8", "plot inbox/derby.txt -o a.png").assert_failure(&["a.png"]);
    assert!(workspace.read("a.png") == image && workspace.list_files("") == files);
}

#[test]
fn standard_output_is_never_read_as_an_input() {
    let workspace = Workspace::new();
    let run_appending = |arguments: &str, output: &str| {
        let file = File::options().create(true).append(true).open(workspace.resolve_path(output)).unwrap();
        CommandOutput::new(workspace.create_command(arguments).stdout(file).output().unwrap())
    };
    let table = "id,text\n1,The striker scored a goal\n";
    workspace.write("tables/a.csv", table);
    for command in
        ["classify tables/a.csv --keep-columns --format csv", "classify tables", "text tables/a.csv"]
    {
        run_appending(command, "tables/a.csv").assert_failure(&["a.csv", "standard output"]);
        assert_eq!(workspace.read("tables/a.csv"), table.as_bytes());
    }
    run_appending("classify inbox --format jsonl", "inbox/rows.jsonl").assert_success();
    assert_eq!(String::from_utf8(workspace.read("inbox/rows.jsonl")).unwrap().lines().count(), 4);
}

#[cfg(unix)]
mod access {
    use std::os::unix::fs::PermissionsExt;

    use crate::Workspace;

    impl Workspace {
        fn get_mode(&self, name: &str) -> u32 {
            self.resolve_path(name).metadata().unwrap().permissions().mode() & 0o777
        }

        fn set_mode(&self, name: &str, mode: u32) {
            std::fs::set_permissions(self.resolve_path(name), PermissionsExt::from_mode(mode)).unwrap();
        }
    }

    #[test]
    fn copies_and_plots_of_a_private_directory_are_private() {
        let workspace = Workspace::with_library();
        workspace.set_mode("inbox/flu.txt", 0o644);
        for (directory_mode, expected) in
            [(0o700, [0o700, 0o600]), (0o750, [0o700, 0o640]), (0o755, [0o755, 0o644])]
        {
            workspace.set_mode("inbox", directory_mode);
            let output_directory = format!("out-{directory_mode:o}");
            workspace.run_limited(
                "-c 0; umask 022",
                &format!("classify -l lib inbox/flu.txt --sort-into {output_directory} --plot {output_directory}/plots"),
            )
            .assert_success();
            let modes = ["medicine", "medicine/flu.txt", "plots", "plots/00001-flu.txt.png"]
                .map(|name| workspace.get_mode(&format!("{output_directory}/{name}")));
            assert_eq!(modes, [expected[0], expected[1], 0o700, 0o600], "{output_directory}");
        }
    }

    /// The owner and user 12345 may read, and the group may not. The format is that of Linux's `posix_acl_xattr.h`.
    #[cfg(target_os = "linux")]
    fn encode_acl() -> Vec<u8> {
        let entries = [
            (0x01_u16, 6_u16, u32::MAX),
            (0x02, 4, 12345),
            (0x04, 0, u32::MAX),
            (0x10, 4, u32::MAX),
            (0x20, 0, u32::MAX),
        ];
        let entries = entries.map(|(tag, permissions, id)| {
            [&tag.to_le_bytes()[..], &permissions.to_le_bytes(), &id.to_le_bytes()].concat()
        });
        [2_u32.to_le_bytes().to_vec(), entries.concat()].concat()
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn replaced_file_keeps_its_acl_and_inherits_none() {
        use rustix::fs::{XattrFlags, getxattr, removexattr, setxattr};
        const ACCESS_ACL: &str = "system.posix_acl_access";
        let workspace = Workspace::with_library();
        let read_acl = |name: &str| {
            let mut buffer = [0; 256];
            getxattr(workspace.resolve_path(name), ACCESS_ACL, &mut buffer)
                .ok()
                .map(|length| buffer[..length].to_vec())
        };
        match setxattr(workspace.resolve_path("lib"), ACCESS_ACL, &encode_acl(), XattrFlags::empty()) {
            Err(rustix::io::Errno::NOTSUP) => {
                return eprintln!("The temporary directory's file system has no ACLs.");
            }
            result => result.unwrap(),
        }
        for command in ["similar -l lib inbox/flu.txt", "add -l lib inbox/flu.txt --domain medicine"] {
            workspace.run(command).assert_success();
            assert_eq!(
                (read_acl("lib"), workspace.get_mode("lib")),
                (Some(encode_acl()), 0o640),
                "{command}"
            );
        }
        removexattr(workspace.resolve_path("lib"), ACCESS_ACL).unwrap();
        setxattr(workspace.resolve_path(""), "system.posix_acl_default", &encode_acl(), XattrFlags::empty())
            .unwrap();
        workspace.run("rebuild -l lib").assert_success();
        assert_eq!((read_acl("lib"), workspace.get_mode("lib")), (None, 0o640));
    }
}
