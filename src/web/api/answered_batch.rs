//! A batch's rows with their final answers, which every download reads.

use serde_json::{Value, json};

use crate::library::Library;
use crate::rows::{Format, Row};
use crate::web::app::App;
use crate::web::batch_verdicts::classify_members;
use crate::web::corrections::load_corrections;
use crate::web::data::{BatchMember, Filter};
use crate::web::error::ApiResult;

pub(super) struct AnsweredBatch<'a> {
    pub app: &'a App,
    pub summary: Value,
    pub batch_id: i64,
    pub library: &'a Library,
}

impl AnsweredBatch<'_> {
    /// Each row also has its `answer`: the user's if it is `reviewed`, and otherwise the library's.
    pub fn for_each_page(
        &self,
        format: Format,
        mut visit: impl FnMut(Vec<(BatchMember, Row)>) -> ApiResult<()>,
    ) -> ApiResult<()> {
        let corrections = load_corrections(self.app, &Filter::from_batch(self.batch_id))?;
        self.app.data.for_each_member(self.batch_id, |members| {
            let mut rows = classify_members(self.library, &members, format);
            for (member, row) in members.iter().zip(&mut rows) {
                let correction = corrections.get(&member.result_id);
                let answer = correction.map_or_else(
                    || row.get("domain").cloned().unwrap_or(Value::Null),
                    |labels| json!(labels.first()),
                );
                row.extend([("answer".into(), answer), ("reviewed".into(), correction.is_some().into())]);
            }
            visit(members.into_iter().zip(rows).collect())
        })
    }
}
