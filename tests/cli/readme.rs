//! The commands in the README and in the walkthrough run on the files of the checkout.

use std::process::{Command, Stdio};

use crate::Workspace;

#[test]
fn documented_commands_succeed() {
    for page in [include_str!("../../README.md"), include_str!("../../docs/discover.md")] {
        let blocks = page.split("```sh\n").skip(1).filter_map(|block| block.split("```").next());
        let commands = blocks
            .flat_map(str::lines)
            .map(|line| line.replace("cargo run --release --locked --", "textral"));
        let commands =
            Vec::from_iter(commands.filter(|line| line.starts_with("textral ") && !line.contains(" serve")));
        assert!(commands.len() > 3);
        let script = format!(
            "set -ex; cp -R \"$EXAMPLES\" examples; textral() {{ \"$PROGRAM\" \"$@\"; }}\n{}",
            commands.join("\n")
        );
        let workspace = Workspace::new();
        let output = Command::new("sh")
            .args(["-c", &script])
            .env("PROGRAM", env!("CARGO_BIN_EXE_textral"))
            .env("EXAMPLES", concat!(env!("CARGO_MANIFEST_DIR"), "/examples"))
            .current_dir(workspace.resolve_path(""))
            .stdin(Stdio::null())
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
