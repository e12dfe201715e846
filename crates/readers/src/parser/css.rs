//! Finds the elements that a page's style sheets and attributes hide.

use dom_query::NodeRef;
use foldhash::HashSet;
use simplecss::{
    AttributeOperator, Declaration, DeclarationTokenizer, Element, PseudoClass, Rule, StyleSheet,
};

/// The properties that hide an element, each with the value that does.
const HIDING_DECLARATIONS: [(&str, &str); 2] = [("display", "none"), ("visibility", "hidden")];

/// The rules that can hide or show an element of one page, by ascending specificity. Those inside `@media` hold only
/// on some screens, and are ignored.
pub(super) struct Cascade<'a>(Vec<Rule<'a>>);

impl<'a> Cascade<'a> {
    pub fn new(style_sheets: &'a str, root: NodeRef) -> Self {
        let mut rules = StyleSheet::parse(style_sheets).rules;
        rules.retain_mut(|rule| {
            rule.declarations.retain(|declaration| {
                HIDING_DECLARATIONS
                    .iter()
                    .any(|(property, _)| declaration.name.eq_ignore_ascii_case(property))
            });
            !rule.declarations.is_empty()
        });
        if !rules.is_empty() {
            // A saved page may have an ad blocker's thousands of rules, for names that it never uses.
            let attributes = root.descendants_it().flat_map(|node| [node.class(), node.id_attr()]).flatten();
            let attributes = Vec::from_iter(attributes);
            let names =
                HashSet::from_iter(attributes.iter().flat_map(|names| names.split_ascii_whitespace()));
            rules.retain(|rule| {
                let selector = rule.selector.to_string();
                let mut required =
                    ["[class~='", "[id='"].into_iter().flat_map(|prefix| selector.split(prefix).skip(1));
                required.all(|suffix| suffix.split('\'').next().is_some_and(|name| names.contains(name)))
            });
        }
        Self(rules)
    }

    pub fn is_hidden(&self, element: NodeRef) -> bool {
        let inline_style = element.attr("style").unwrap_or_default();
        let matching = self.0.iter().filter(|rule| rule.selector.matches(&StyledElement(element)));
        let mut declarations = Vec::<Declaration>::new();
        if element.attr("hidden").is_some_and(|value| &*value != "until-found")
            || (element.has_name("dialog") && !element.has_attr("open"))
        {
            declarations.push(Declaration { name: "display", value: "none", important: true });
        }
        declarations.extend(matching.flat_map(|rule| rule.declarations.iter().copied()));
        declarations.extend(DeclarationTokenizer::from(&*inline_style));
        HIDING_DECLARATIONS.iter().any(|(property, value)| {
            let candidates =
                declarations.iter().filter(|declaration| declaration.name.eq_ignore_ascii_case(property));
            // Of equal maxima, this returns the last.
            let winner = candidates.max_by_key(|declaration| declaration.important);
            winner.is_some_and(|declaration| declaration.value.eq_ignore_ascii_case(value))
        })
    }
}

struct StyledElement<'a>(NodeRef<'a>);

impl Element for StyledElement<'_> {
    fn parent_element(&self) -> Option<Self> {
        self.0.parent().filter(NodeRef::is_element).map(Self)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.0.prev_element_sibling().map(Self)
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.0.has_name(name)
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator) -> bool {
        self.0.attr(name).is_some_and(|value| operator.matches(&value))
    }

    fn pseudo_class_matches(&self, class: PseudoClass) -> bool {
        class == PseudoClass::FirstChild && self.0.prev_element_sibling().is_none()
    }
}
