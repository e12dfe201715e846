//! The layouts in which annotation, ticket and survey tools export their data.

use super::inference::ColumnSample;
use crate::format::is_named;

/// The names of a column that says who labelled a row.
pub(super) const ANNOTATOR_COLUMNS: [&str; 10] = [
    "annotator",
    "annotator_id",
    "_annotator_id",
    "completed_by",
    "labeler",
    "rater",
    "worker_id",
    "WorkerId",
    "标注员",
    "标注人",
];

/// What a tool's columns mean. Whatever it leaves open is inferred as in any table.
pub(super) struct ExportLayout {
    pub tool: &'static str,
    /// A table that has all these columns has this layout.
    markers: &'static [&'static str],
    /// Those that the table has are joined to make the text, unless it has a `text` column.
    pub text_columns: &'static [&'static str],
    /// The first that has values holds the labels.
    pub label_columns: &'static [&'static str],
    /// These hold neither texts nor labels. They are separated by `|`.
    metadata_columns: &'static str,
    /// A row has labels only if this column says `accept`.
    pub approval_column: Option<&'static str>,
    /// Each data row starts with a digit in this column, unlike the further header rows above them.
    numeric_column: Option<&'static str>,
    /// Whether an empty list of labels means that nobody has labelled the row, and not that no domain applies.
    pub is_empty_list_unlabelled: bool,
}

const DEFAULTS: ExportLayout = ExportLayout {
    tool: "",
    markers: &[],
    text_columns: &[],
    label_columns: &[],
    metadata_columns: "",
    approval_column: None,
    numeric_column: None,
    is_empty_list_unlabelled: false,
};

const PRODIGY: ExportLayout = ExportLayout {
    tool: "Prodigy",
    label_columns: &["accept", "label"],
    metadata_columns: "_input_hash|_task_hash|_view_id|_session_id|_timestamp|options|spans|tokens",
    approval_column: Some("answer"),
    ..DEFAULTS
};

static LAYOUTS: [ExportLayout; 11] = [
    ExportLayout {
        tool: "Label Studio",
        markers: &["data", "annotations"],
        label_columns: &["annotations"],
        is_empty_list_unlabelled: true,
        ..DEFAULTS
    },
    ExportLayout {
        tool: "Label Studio",
        markers: &["annotation_id", "annotator"],
        metadata_columns: "annotation_id|created_at|updated_at|lead_time|agreement",
        ..DEFAULTS
    },
    ExportLayout { markers: &["label", "answer"], ..PRODIGY },
    ExportLayout { markers: &["accept", "answer"], ..PRODIGY },
    ExportLayout {
        tool: "Hugging Face",
        markers: &["label", "label_text"],
        label_columns: &["label_text"],
        ..DEFAULTS
    },
    ExportLayout {
        tool: "Jira",
        markers: &["Issue key", "Issue id"],
        text_columns: &["Summary", "Description"],
        label_columns: &["Labels"],
        ..DEFAULTS
    },
    ExportLayout {
        tool: "GitHub",
        markers: &["number", "body", "labels"],
        text_columns: &["title", "body"],
        label_columns: &["labels"],
        is_empty_list_unlabelled: true,
        ..DEFAULTS
    },
    ExportLayout {
        tool: "Qualtrics",
        markers: &["StartDate", "ResponseId"],
        metadata_columns: "StartDate|EndDate|Status|IPAddress|Progress|Duration (in seconds)|Finished|RecordedDate|ResponseId|\
                           RecipientLastName|RecipientFirstName|RecipientEmail|ExternalReference|LocationLatitude|\
                           LocationLongitude|DistributionChannel|UserLanguage",
        numeric_column: Some("StartDate"),
        ..DEFAULTS
    },
    ExportLayout {
        tool: "SurveyMonkey",
        markers: &["Respondent ID", "Collector ID"],
        metadata_columns: "Respondent ID|Collector ID|Start Date|End Date|IP Address|Email Address|First Name|Last Name",
        numeric_column: Some("Respondent ID"),
        ..DEFAULTS
    },
    ExportLayout {
        tool: "SurveyMonkey",
        markers: &["respondent_id", "collector_id"],
        metadata_columns: "respondent_id|collector_id|date_created|date_modified|ip_address|email_address|first_name|last_name",
        numeric_column: Some("respondent_id"),
        ..DEFAULTS
    },
    ExportLayout {
        tool: "问卷星",
        markers: &["序号", "提交答卷时间"],
        metadata_columns: "序号|提交答卷时间|所用时间|来源|来源详情|来自IP|总分",
        ..DEFAULTS
    },
];

impl ExportLayout {
    fn has_markers<'a>(&self, names: impl Iterator<Item = &'a str> + Clone) -> bool {
        self.markers.iter().all(|marker| names.clone().any(|name| is_named(name, marker)))
    }

    /// The layout of a table with these `columns`.
    pub fn detect(columns: &[ColumnSample]) -> Option<&'static Self> {
        let has_approvals = |name: &str| {
            let is_approval = |cell: &&str| ["accept", "reject", "ignore"].contains(cell);
            columns
                .iter()
                .any(|column| is_named(column.name, name) && column.values.first().is_some_and(is_approval))
        };
        let names = columns.iter().map(|column| column.name);
        LAYOUTS.iter().find(|layout| {
            layout.has_markers(names.clone()) && layout.approval_column.is_none_or(has_approvals)
        })
    }

    /// The index of the `numeric_column` in a row of `names`, if it is the header of a layout that has one.
    pub fn find_numeric_column(names: &[String]) -> Option<usize> {
        let mut layouts =
            LAYOUTS.iter().filter(|layout| layout.has_markers(names.iter().map(String::as_str)));
        let name = layouts.find_map(|layout| layout.numeric_column)?;
        names.iter().position(|cell| is_named(cell, name))
    }

    pub fn is_metadata(&self, name: &str) -> bool {
        self.metadata_columns.split_terminator('|').any(|column| is_named(name, column))
    }
}

/// The columns that can change a row's labels.
pub(super) fn iter_label_context_columns() -> impl Iterator<Item = &'static str> {
    LAYOUTS
        .iter()
        .flat_map(|layout| layout.markers.iter().chain(layout.label_columns))
        .copied()
        .chain(ANNOTATOR_COLUMNS)
}
