// Error messages by `error_code`. A function gets `error_parameters`. docs/errors.md lists the codes.

const quote = (value) =>
  [value]
    .flat()
    .map((text) => JSON.stringify(text))
    .join(", ");
const COLUMN_ROLES = { text: "文本", label: "标签", id: " ID " };
const TEXT_ROLES = { first: "第一篇", second: "第二篇" };
const OPTIONS_HINT = "name it under “Table options”";

// Only the messages that would name a command-line flag. The others are the server's.
const english = {
  missing_field: ({ field }) => `the row has no ${quote(field)} field that holds a string or a number: ${OPTIONS_HINT}`,
  missing_column: ({ column, columns }) =>
    `the table has no ${quote(column)} column, only ${quote(columns)}: ${OPTIONS_HINT}, or add a header row`,
  ambiguous_column: ({ role, columns }) =>
    `the table has no "${role}" column, and it is not clear which of ${quote(columns)} holds the ${role}s: ${OPTIONS_HINT}`,
  unrelated_labels: ({ column, values }) =>
    `the table has no "label" column, and none of the values ${quote(values)} in ${quote(column)} is a domain of the library: ${OPTIONS_HINT}`,
  unresolved_id: `the table has no text column, and the ID is no stored document's: ${OPTIONS_HINT}`,
};

const chinese = {
  file_not_found: "找不到文件",
  directory_not_found: "找不到所在的文件夹",
  file_exists: "文件已存在",
  permission_denied: "没有访问或写入文件的权限",
  disk_full: "无法写入，磁盘可能已满",
  library_write_failed: "无法写入，磁盘可能已满",
  io_error: ({ cause }) => `读写文件时出错：${cause}`,
  database_error: ({ cause }) => `数据库出错：${cause}`,
  internal_error: ({ cause }) => `服务器内部出错：${cause}`,
  invalid_request: ({ cause }) => `请求无效：${cause}`,
  empty_file: "文件是空的",
  empty_directory: "文件夹中没有文档",
  not_a_file: "这不是普通文件",
  document_too_large: "文档太大，超过了上限",
  decompressed_size_exceeded: "文档太大，超过了上限",
  parser_out_of_memory: "文档太大，超过了上限",
  binary_file: "文件是二进制数据，不是文本",
  archive_file: "文件是压缩包，请先解压",
  unsupported_format: ({ format }) => `不支持 ${format} 格式，请另存为 PDF、DOCX、CSV 或文本`,
  unsupported_image: ({ format }) => `不支持 ${format} 格式的图片，请另存为 PNG 或 JPEG`,
  readers_feature_missing: "这个版本的程序不能读取该格式",
  invalid_utf8: "无法识别文本的编码，请另存为 UTF-8",
  unknown_encoding: "无法识别文本的编码，请另存为 UTF-8",
  damaged_pdf: "文件已损坏或不完整",
  damaged_document: "文件已损坏或不完整",
  damaged_compression: "文件已损坏或不完整",
  password_protected: "文件有密码保护，请另存一份没有密码的副本",
  no_text: "文档中没有文字",
  no_words: "文档中没有文字",
  nesting_too_deep: ({ max_depth }) => `文档的嵌套超过了 ${max_depth} 层的上限`,
  too_many_pages: ({ count, max_count }) => `这个 PDF 有 ${count} 页，超过了 ${max_count} 页的上限`,
  parser_timeout: ({ seconds }) => `读取文件超过了 ${seconds} 秒的时限，文件可能已损坏`,
  parser_crashed: "解析文件时出错，文件可能已损坏",
  scanned_pdf: "这个 PDF 是没有文字层的扫描件，需要 OCR",
  missing_unicode_map: "这个 PDF 的字体没有 Unicode 映射，需要 OCR",
  ocr_disabled: "文件是图片，而 OCR 已关闭",
  ocr_failed: "OCR 无法读取这张图片，它可能已损坏或太大",
  ocr_found_no_text: "OCR 没有在图片或扫描件中找到文字",
  tesseract_missing: ({ command }) => `读取扫描件和图片需要 Tesseract 及其语言数据，请在服务器上运行：${command}`,
  too_many_scanned_pages: "扫描页太多，请拆分文件",
  empty_table: "表格只有表头",
  invalid_json_line: "这一行不是一个 JSON 对象",
  missing_field: ({ field }) => `这一行没有 ${quote(field)} 字段`,
  missing_column: ({ column, columns, role }) =>
    `表格没有 ${quote(column)} 列，只有 ${quote(columns)}。请在“表格选项”中填写${COLUMN_ROLES[role]}所在的列`,
  ambiguous_column: ({ columns, role }) =>
    `无法确定 ${quote(columns)} 中哪一列是${COLUMN_ROLES[role]}。请在“表格选项”中填写${COLUMN_ROLES[role]}所在的列`,
  unrelated_labels: ({ column, values }) =>
    `${quote(column)} 列的值 ${quote(values)} 都不是谱库的领域。请在“表格选项”中填写标签所在的列`,
  one_hot_labels: ({ column }) =>
    `${quote(column)} 列是由 0 和 1 组成的向量，没有领域名称。请改为填写领域名称，或让每个领域各占一列`,
  unresolved_id: "表格没有文本列，而且谱库中没有这个 ID 的文档。请在“表格选项”中填写文本所在的列",
  duplicate_column: ({ column }) => `表格有多个 ${quote(column)} 列，请重命名其中一列`,
  cell_count_mismatch: ({ cell_count, column_count }) => `这一行有 ${cell_count} 个单元格，而表头有 ${column_count} 个`,
  too_many_cells: ({ max_count }) => `这一行的单元格超过了 ${max_count} 个的上限`,
  parquet_as_document: "文件是 Parquet 表格，请单独上传",
  missing_label: "没有标签",
  too_many_labels: ({ max_count }) => `一篇文档最多有 ${max_count} 个标签`,
  blank_domain_name: "领域需要一个名称",
  domain_name_too_long: ({ max_length }) => `领域名称最多 ${max_length} 个字符`,
  reserved_domain_name: ({ domain }) => `${quote(domain)} 是背景的标签，不能用作领域名称`,
  ambiguous_domain_list: ({ entry }) =>
    `无法确定第 ${entry} 行是一个领域还是多个。请每行写一个“名称”或“名称：关键词”，含逗号的名称请加引号`,
  empty_domain_list: "请至少给出一个领域",
  unknown_domain: ({ domain }) => `谱库中没有 ${quote(domain)} 这个领域`,
  no_background: "谱库中没有背景文档",
  unknown_id: ({ id }) => `没有 ID 为 ${quote(id)} 的文档`,
  unknown_example: "这篇样例已不在该领域中",
  domain_exists: ({ domain }) => `已有名为 ${quote(domain)} 的领域`,
  id_conflict: ({ count, ids }) => `谱库中有 ${count} 个 ID 对应另外的文本或标签：${quote(ids)}`,
  ambiguous_id: ({ input_id, stored_id }) =>
    `${quote(input_id)} 在谱库中的 ID 是 ${quote(stored_id)}，请使用谱库列出的 ID`,
  stale_patch: "相关的文档或领域之后已被其他程序更改",
  undo_stale: "相关的文档或领域之后已被其他程序更改",
  undo_conflict: "之后的更改涉及相同的文档或领域，请先撤销那项更改",
  unknown_step: "这项更改已被撤销，或不在历史记录中",
  last_domain: "谱库至少需要一个领域，请先建好另一个",
  no_domains: "谱库至少需要一个领域",
  too_many_domains: ({ count, max_count }) => `共有 ${count} 个不同的标签，超过了 ${max_count} 个领域的上限`,
  too_few_documents: ({ min_count }) => `样例太少：论文的方法要求每个领域至少有 ${min_count} 篇`,
  too_few_known_words: ({ domain }) => `${quote(domain)} 可供学习的词太少，请添加描述或样例`,
  single_domain: ({ domain }) => `${quote(domain)} 是唯一的领域，且其语言没有内置背景。请再添加一个领域或一些背景文档`,
  invalid_reject_rate: ({ value }) => `拒绝率应不小于 0 且小于 1，而不是 ${value}`,
  reject_rate_not_calibrated: "谱库太旧，无法更改拒绝率，请重建",
  invalid_precision: ({ value }) => `精确率应大于 0 且小于 1，而不是 ${value}`,
  precision_not_calibrated: "谱库没有经过带标签文档的检验，无法保证精确率",
  precision_unreachable: ({ precision, max_precision, missing_label_count }) =>
    `谱库无法保证 ${precision} 的精确率，最高只能保证 ${max_precision}，大约还需要标注 ${missing_label_count} 篇文档`,
  no_library: "还没有谱库，请先创建一个领域",
  read_only_library: "谱库是只读的，请用 --edit 启动服务器",
  no_documents: "谱库不含可供学习的文档",
  not_a_library: "这不是 textral 的谱库",
  damaged_library: "谱库文件已损坏或不完整",
  newer_format: "谱库来自更新的版本，请升级 textral",
  newer_embedding_table: "谱库来自更新的版本，请升级 textral",
  library_changed: "谱库在打开后已被更改，请重试",
  training_set_mismatch: "谱库不是由这些文档建成的",
  output_is_input: "输出会覆盖输入文件，请另选名称",
  text_has_no_domain: ({ text }) => `${TEXT_ROLES[text] ?? "文本"}不属于谱库的任何领域，而这样的功率谱都是平的`,
  text_has_no_words: ({ text }) => `${TEXT_ROLES[text] ?? "文本"}没有可用的词`,
  text_has_no_known_words: ({ text }) => `${TEXT_ROLES[text] ?? "文本"}不含谱库文档中常见的词`,
  text_too_long: "文本太长，超过了这个度量的上限",
  texts_too_long: "文本太长，超过了这个度量的上限",
  unsupported_under_paper: "论文的方法不支持按功率谱搜索",
  invalid_word_file: ({ cause }) => `无法读取同义词或词向量文件：${cause}`,
  wrong_document_count: ({ count }) => `只能比较两篇文档，而上传的有 ${count} 篇`,
  collection_too_small: ({ count, min_count }) =>
    `建议领域至少需要 ${min_count} 篇含有文字的文档，而这里只有 ${count} 篇`,
  collection_of_copies: ({ count, min_count }) =>
    `建议领域至少需要 ${min_count} 篇不同的文档，而这里只有 ${count} 篇，其余的都是重复、近似重复或没有可用的词`,
  invalid_domain_count: ({ count, max_count }) => `对这些文档，领域数应在 1 到 ${max_count} 之间，而不是 ${count}`,
  unknown_output_format: ({ format }) => `不支持 ${quote(format)} 格式的结果文件`,
  too_many_columns: ({ max_count }) => `列数超过了 ${max_count} 的上限`,
  cell_too_long: ({ row }) => `第 ${row} 行有单元格超过了 Excel 的 32,767 个字符的上限，请改用 CSV`,
  unknown_result: "这条结果不存在",
  unknown_batch: "这批文档不存在，或已被删除",
  result_has_no_text: "文档无法读取，因此没有文本",
  upload_too_large: ({ max_mib }) => `文件超过了 ${max_mib} MiB 的上限`,
  not_uploaded: "文件尚未上传",
  too_many_documents: "上传的文档太多，请分批上传",
  too_many_rows: "文档太多，请减少数量",
  file_name_too_long: "文件名太长",
  upload_timeout: "上传太慢或已中断，请重试",
  upload_interrupted: "上传太慢或已中断，请重试",
  idempotency_key_reused: "这个幂等键已用于另一项更改",
  queue_full: "服务器的队列已满，请稍后再试",
  shutting_down: "服务器正在关闭",
  host_not_allowed: "服务器拒绝了来自这个地址的请求",
  cross_site_request: "服务器拒绝了来自这个地址的请求",
  invalid_token: "请先用令牌登录",
};

export default { en: english, "zh-CN": chinese };
