//! Extracts a web page's article from the surrounding boilerplate.
//!
//! dom_smoothie only locates the article. Its own text would lack headlines, captions and short passages.

use dom_query::{Document, NodeRef};
use dom_smoothie::{Config, ParsePolicy, Readability};

use super::html;
use super::text::{is_listed, is_unspaced};
use crate::entry::ParseError;
use crate::format::is_block_element;

// Lengths are in letters.
/// A page with less outside its links has no article.
const MIN_ARTICLE_LETTERS: usize = 60;
/// The maximum text per link in a link list, such as a date.
const MAX_LETTERS_PER_LINK: usize = 10;
const MIN_LINKS: usize = 3;
/// dom_smoothie's time is quadratic in the depth, so it is skipped for a page past these limits.
const MAX_ELEMENTS: usize = 50_000;
const MAX_DEPTH: usize = 200;
const INDEX_ATTRIBUTE: &str = "data-textral";
/// Words in the classes and IDs of boilerplate elements.
const BOILERPLATE_NAMES: &str = "nav navbar navigation menu footer foot copyright sidebar breadcrumb breadcrumbs cookie \
                            cookies consent advert advertisement ads share related newsletter";

pub(super) fn extract_text(source: &str) -> Result<String, ParseError> {
    let page = html::parse_visible(source)?;
    let page_text = html::extract_node_text(page.root());
    let mut scan = BoilerplateScan::default();
    let all = scan.measure(page.root(), 0);
    // A class name is weaker evidence than a tag: `has-sidebar` may contain the whole page.
    let named = scan.named.iter().filter(|(_, plain)| 2 * plain < all.plain).map(|(node, _)| node);
    scan.boilerplate.iter().chain(named).for_each(NodeRef::remove_from_parent);
    let remaining = BoilerplateScan::default().measure(page.root(), 0);
    if remaining.plain < MIN_ARTICLE_LETTERS || 8 * remaining.plain < all.plain {
        return Ok(page_text);
    }
    let is_simple = scan.elements <= MAX_ELEMENTS && scan.depth <= MAX_DEPTH;
    let article = is_simple.then(|| locate_article(&page)).flatten();
    // If most of the text is outside it, as in a forum, the page is not an article.
    let article =
        article.filter(|&article| 2 * BoilerplateScan::default().measure(article, 0).plain > remaining.plain);
    let Some(article) = article else { return Ok(html::extract_node_text(page.root())) };
    let body = html::extract_node_text(article);
    let headline = page.select_single("h1").nodes().first().map(|&heading| html::extract_node_text(heading));
    Ok(headline.filter(|headline| !body.contains(headline.as_str())).unwrap_or_default() + &body)
}

/// The lowest common ancestor of the elements that dom_smoothie keeps.
fn locate_article(page: &Document) -> Option<NodeRef<'_>> {
    let elements = Vec::from_iter(page.root().descendants_it().filter(NodeRef::is_element));
    elements
        .iter()
        .enumerate()
        .for_each(|(index, element)| element.set_attr(INDEX_ATTRIBUTE, &index.to_string()));
    let config = Config { disable_json_ld: true, char_threshold: MIN_ARTICLE_LETTERS, ..Config::default() };
    let mut readability = Readability::with_document(page.clone(), None, Some(config)).ok()?;
    let kept = Document::from(readability.parse_with_policy(ParsePolicy::Strict).ok()?.content);
    let indices = Vec::from_iter(
        kept.root().descendants_it().filter_map(|node| node.attr(INDEX_ATTRIBUTE)?.parse::<usize>().ok()),
    );
    let list_ancestors = |index: &usize| {
        elements.get(*index).map(|node| Vec::from_iter([*node].into_iter().chain(node.ancestors_it(None))))
    };
    let (first, last) = (list_ancestors(indices.iter().min()?)?, list_ancestors(indices.iter().max()?)?);
    let common_ancestor = first.into_iter().find(|node| last.iter().any(|other| other.id == node.id))?;
    // Prefers an enclosing `article` or `main` element, and keeps a table with its caption.
    let is_container = |node: &NodeRef| node.node_name().is_some_and(|name| is_listed(&name, "article main"));
    let iter_ancestors = || [common_ancestor].into_iter().chain(common_ancestor.ancestors_it(None));
    let is_part = |node: &NodeRef| {
        node.node_name()
            .is_some_and(|name| is_listed(&name, "p pre blockquote li ul ol dd dl td tr tbody table"))
    };
    iter_ancestors().find(is_container).or_else(|| iter_ancestors().find(|node| !is_part(node)))
}

#[derive(Default, Clone, Copy)]
struct TextCounts {
    plain: usize,
    linked: usize,
    links: usize,
}

#[derive(Default)]
struct BoilerplateScan<'a> {
    /// Menus, footers and lists of links.
    boilerplate: Vec<NodeRef<'a>>,
    /// Elements that are boilerplate by class or ID alone, with their letter counts outside links.
    named: Vec<(NodeRef<'a>, usize)>,
    elements: usize,
    depth: usize,
}

impl<'a> BoilerplateScan<'a> {
    fn measure(&mut self, node: NodeRef<'a>, depth: usize) -> TextCounts {
        if node.is_text() {
            let letters = |c: char| usize::from(c.is_alphabetic()) * if is_unspaced(c) { 3 } else { 1 };
            return TextCounts { plain: node.text().chars().map(letters).sum(), ..TextCounts::default() };
        }
        (self.elements, self.depth) = (self.elements + 1, self.depth.max(depth));
        let (mut sum, mut longest) = (TextCounts::default(), 0);
        for child in node.children_it(false) {
            let part = self.measure(child, depth + 1);
            longest = longest.max(part.plain);
            sum = TextCounts {
                plain: sum.plain + part.plain,
                linked: sum.linked + part.linked,
                links: sum.links + part.links,
            };
        }
        let name = node.node_name().unwrap_or_default();
        if &*name == "a" && node.has_attr("href") {
            return TextCounts { plain: 0, linked: sum.plain + sum.linked, links: 1 };
        }
        if !is_block_element(&name) || &*name == "body" {
            return sum;
        }
        let is_link_list = sum.links >= MIN_LINKS
            && longest < MIN_ARTICLE_LETTERS
            && sum.plain <= MAX_LETTERS_PER_LINK * sum.links
            && 2 * sum.plain < sum.linked;
        let has_role = node
            .attr("role")
            .is_some_and(|role| is_listed(&role, "navigation banner contentinfo complementary search menu"));
        let is_site_element = is_listed(&name, "footer aside header")
            && !node.ancestors_it(None).any(|outer| {
                outer
                    .node_name()
                    .is_some_and(|name| is_listed(&name, "article main section blockquote figure"))
            })
            && !node.descendants_it().any(|inner| inner.has_name("h1"));
        if is_link_list || has_role || is_site_element || &*name == "nav" {
            self.boilerplate.push(node);
        } else if !is_listed(&name, "td th tr caption figcaption") && has_boilerplate_name(&node) {
            self.named.push((node, sum.plain));
        }
        sum
    }
}

fn has_boilerplate_name(node: &NodeRef) -> bool {
    [node.class(), node.id_attr()].iter().flatten().any(|names| {
        names
            .to_ascii_lowercase()
            .split(|c: char| !c.is_ascii_alphabetic())
            .any(|word| is_listed(word, BOILERPLATE_NAMES))
    })
}
