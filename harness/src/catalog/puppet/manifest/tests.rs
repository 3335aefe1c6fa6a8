//! What is expected of valid manifests is what Puppet 8.10's compiler gives.

use itertools::Itertools;
use proptest::prelude::*;
use rstest::rstest;

use super::{Refusal, read};
use crate::catalog::Text;
use crate::catalog::puppet::{Declarations, Form, Input, Resource, Value};

fn input(manifest: &str) -> Input {
    Input::new(Form::Manifest, Text::of_file("site.pp", manifest))
}

fn compile(manifest: &str) -> Declarations {
    read(&input(manifest)).unwrap()
}

fn mistake(manifest: &str) -> String {
    match read(&input(manifest)) {
        Err(Refusal::Mistake(error)) => error.to_string(),
        other => panic!("{other:?}"),
    }
}

fn titled<'d>(declarations: &'d Declarations, title: &str) -> &'d Resource {
    declarations.resources.iter().find(|resource| resource.title == title).unwrap()
}

#[rstest]
#[case::bodies("notify { ['a', ['b']]:; c: }", "a b c")]
#[case::classes_run_at_once("class k { notify { b: } } notify { a: } include k notify { c: }", "a K b c")]
#[case::classes_join_first("class k { notify { a: } } class l { notify { b: } } include k, l", "K L a b")]
#[case::defined_types_run_late(
    "define i { notify { \"${title}i\": } } define o { i { $title: } notify { \"${name}o\": } } o { a: } notify { b: }",
    "a b a ao ai"
)]
#[case::parents_come_first("class p { notify { a: } } class k inherits p { notify { b: } } include k", "P K a b")]
#[case::nested("class k { class l { notify { $name: } } } include k::l", "K::L k::l")]
#[case::virtual_ones("@notify { [a, b, c]: tag => t } realize Notify[c] Notify <| title == 'A' |>", "a c")]
#[case::concat(
    "concat { '/a': warn => true } concat::fragment { f: target => '/a', content => x }",
    "/a f /a /a_header f"
)]
#[case::comments_and_line_ends("\u{feff}# a\r\nnotify { /* b */ 'é': } \r\n", "é")]
fn resources_come_in_puppets_order(#[case] manifest: &str, #[case] titles: &str) {
    assert_eq!(compile(manifest).resources[3..].iter().map(|resource| &resource.title).join(" "), titles);
}

#[rstest]
#[case::escapes(r#"notify { a: message => "\t\"\\ \$ \q \u00e9\u{21}\s$ $1" }"#, "\t\"\\ $ \\q é! $ ")]
#[case::single_quotes(r"notify { a: message => '\t\'\\ $x' }", r"\t'\ $x")]
#[case::numbers("notify { a: message => [0644, 0x1f, 1.10, -3] }", "[420, 31, 1.1, -3]")]
#[case::elements("$v = [1, {k => 2}] notify { a: message => \"${v[-1]['k']} $v[0]\" }", "2 [1, {k => 2}][0]")]
#[case::heredoc("$v = 1\nnotify { a: message => @(\"E\"/L), }\n  x${v}\\\n   y\\n\n  |- E\n", "x1 y\\n")]
#[case::two_heredocs("notify { a: message => [@(A), @(B)] }\n $x\n A\n y\n | B\n", "[ $x\n, y\n]")]
#[case::sensitive("notify { a: message => \"${Sensitive('x')}\" }", "Sensitive [value redacted]")]
#[case::qualified("$v = t class k { $v = k } include k notify { a: message => \"$::v ${k::v}\" }", "t k")]
#[case::no_dynamic_variables(
    "$v = t class k { $v = k include l } class l { notify { a: message => $v } } include k",
    "t"
)]
#[case::parameters("class k(Integer[1] $x, $y = \"${x}y\") { notify { a: message => $y } } class { k: x => 1 }", "1y")]
#[case::default_body("notify { a: ; default: message => d }", "d")]
#[case::splat("$h = {message => h} notify { a: * => $h }", "h")]
#[case::dynamic_defaults("class k { Notify { message => k } include l } class l { notify { a: } } include k", "k")]
#[case::defaults_do_not_reach_back("notify { a: } Notify { message => d }", "")]
#[case::but_defined_types_are_late("define d { notify { a: } } d { x: } Notify { message => d }", "d")]
#[case::undef_blocks_a_default("Notify { message => d } notify { a: message => undef }", "")]
#[case::collector_override("notify { a: message => x } Notify <| message == 'X' |> { message +> y }", "[x, y]")]
#[case::override_equal_to_a_default(
    "Notify { message => d } notify { a: message => x } Notify <||> { message => d }",
    "x"
)]
#[case::subclass(
    "class p { notify { a: message => p } } class k inherits p { Notify[a] { message => k } } include k",
    "k"
)]
fn a_parameter_gets_puppets_value(#[case] manifest: &str, #[case] message: &str) {
    let found = titled(&compile(manifest), "a").parameters.get("message").map(Value::interpolated);
    assert_eq!(found.unwrap_or_default(), message);
}

#[rstest]
#[case::parameters("notify { a: require => Notify[b], notify => [Notify[c]]; [b, c]: }", "a~c b-a")]
#[case::chain("notify { a: } -> notify { [b, c]: } <~ notify { d: }", "a-b a-c d~b d~c")]
#[case::empty_links("notify { [a, b]: } Notify[a] -> [] -> Exec <||> ~> Notify[b]", "a~b")]
#[case::namevar(
    "file { f: path => '/x'; '/y/': alias => z } File['/x/'] -> File['/y'] File[z] ~> File[f]",
    "/y/~f f-/y/"
)]
#[case::require("class k { require l } class l {} include k", "L-K")]
#[case::tags_of_the_declarer("class k { notify { a: } } include k Notify <| tag == k |> -> notify { b: }", "a-b")]
#[case::one_array_for_two_titles("notify { [a, b]: before => []; c: } Notify[a] -> Notify[c]", "a-c b-c")]
fn relations_are_puppets(#[case] manifest: &str, #[case] edges: &str) {
    let Declarations { resources, relations, .. } = &compile(manifest);
    let spelt = relations.iter().flat_map(|relation| {
        let (pairs, arrow) =
            (relation.from.iter().cartesian_product(&relation.to), if relation.refresh { '~' } else { '-' });
        pairs.map(move |(&from, &to)| format!("{}{arrow}{}", resources[from].title, resources[to].title))
    });
    assert_eq!(spelt.sorted().join(" "), edges);
}

#[test]
fn a_collector_chain_is_one_relation_with_its_line() {
    let relations = compile("package { [a, b]: }\nservice { [c, d, e]: }\nPackage <||> -> Service <||>").relations;
    let shapes = relations.iter().map(|it| (it.from.len(), it.to.len(), it.origin.to_string())).collect_vec();
    assert_eq!(shapes, [(2, 3, "collector, site.pp:3".to_owned())]);
}

#[test]
fn a_class_takes_the_stage_of_the_class_that_declares_it() {
    let Declarations { resources, containment, .. } =
        compile("class k { contain l } class l {} stage { s: } class { k: stage => s }");
    let pairs =
        containment[2..].iter().map(|&(outer, inner)| format!("{}>{}", resources[outer].title, resources[inner].title));
    assert_eq!(pairs.collect_vec(), ["s>K", "s>L", "K>L"]);
}

#[test]
fn metaparameters_are_handed_down_only_below_the_main_class() {
    let declarations = compile(
        "define d { notify { \"n$title\": } } class k { d { b: noop => true } } include k d { a: noop => true, tag => 'X::y' }",
    );
    let (under_main, under_class) = (titled(&declarations, "na"), titled(&declarations, "nb"));
    assert_eq!(under_main.parameters.get("noop"), Some(&Value::Bool(true)));
    assert_eq!(under_class.parameters.get("noop"), None);
    assert_eq!(under_main.tags.iter().sorted().join(" "), "a class d na notify x x::y y");
}

#[rstest]
#[case("notify { 'a':\n  message => 1\n  withpath => 2 }", "site.pp:3:3: expected `,` or `}`, found `withpath`")]
#[case("notify { 'a: }", "site.pp:1:10: this string is never closed")]
#[case("notify { “a”: }", "site.pp:1:10: Puppet has no use for '“' here")]
#[case("inclde web", "site.pp:1:1: `inclde` does not start a statement (did you mean `include`?)")]
#[case("pakage { a: }", "site.pp:1:1: unknown resource type `pakage` (did you mean `package`?)")]
#[case("package { a: }\npackage { a: }", "site.pp:2:11: Package[a] is declared already, at site.pp:1")]
#[case("file { '/a': ; b: path => '/a' }", "site.pp:1:16: File[b] manages the same thing as File[/a], at site.pp:1")]
#[case(
    "package { app: }\nexec { x: require => Package[ap] }",
    "site.pp:2:11: Package[ap] is not declared (did you mean `Package[app]`?)"
)]
#[case("@notify { a: } notify { b: } -> Notify[a]", "site.pp:1:33: Notify[a] is virtual, and nothing realizes it")]
#[case(
    "class k($port) {} class { k: prot => 1 }",
    "site.pp:1:30: Class[K] has no parameter `prot` (did you mean `port`?)"
)]
#[case("class k($port) {} include k", "site.pp:1:27: Class[K] needs a value for `port`")]
#[case(
    "class k(Enum[a] $x = b) {} include k",
    "site.pp:1:22: `x` of Class[K] doesn't have the type given at site.pp:1"
)]
#[case("$x = 1 class k($x = $x) {} include k", "site.pp:1:21: a default can use only the parameters before it")]
#[case("class web {} include wbe", "site.pp:1:22: unknown class `wbe` (did you mean `web`?)")]
#[case("$port = 1 notify { \"$prot\": }", "site.pp:1:21: unknown variable `$prot` (did you mean `port`?)")]
#[case(
    "define d { d { \"x$name\": } } d { a: }",
    "site.pp:1:16: defined types declare one another more than 1000 levels deep"
)]
#[case("class a inherits a {} include a", "site.pp:1:31: classes include or inherit more than 100 levels deep")]
fn a_mistake_has_its_place(#[case] manifest: &str, #[case] start: &str) {
    let message = mistake(manifest);
    assert!(message.starts_with(start), "{message}");
}

#[rstest]
#[case("$v = ", "[")]
#[case("$v = ", "\"${")]
#[case("", "class a { ")]
#[case("File <| ", "(")]
fn deep_nesting_is_refused(#[case] start: &str, #[case] opener: &str) {
    assert!(mistake(&format!("{start}{}", opener.repeat(100_000))).contains("more than 64 levels deep"));
}

#[test]
fn a_value_that_doubles_is_refused() {
    let doublings = (1..60).map(|n| format!("$v{n} = \"$v{0}$v{0}\"\n", n - 1)).join("");
    assert!(mistake(&format!("$v0 = x\n{doublings}")).contains("expands to more than"));
}

#[rstest]
#[case("if true { notify { a: } }")]
#[case("node default {}")]
#[case("notify { a: message => lookup('x') }")]
#[case("notify { a: message => $facts['os'] }")]
#[case("notify { a: message => \"${::osfamily}\" }")]
#[case("notify { a: message => 1 + 1 }")]
#[case("$v = 1 notify { a: message => $v ? { default => 1 } }")]
#[case("$v = [a] $v.each |$x| { notify { $x: } }")]
#[case("notify { \"${[1].size}\": }")]
#[case("notice 'a'")]
#[case("@@notify { a: }")]
#[case("Notify <<| |>>")]
#[case("class k(Pattern[/a/] $x = a) {} include k")]
#[case("class k(Stdlib::Port $x = 1) {} include k")]
fn the_wider_language_is_left_to_real_puppet(#[case] manifest: &str) {
    assert!(matches!(read(&input(manifest)), Err(Refusal::Beyond(_))));
}

#[rstest]
#[case("include apache")]
#[case("nova_config { a: }")]
fn with_a_modulepath_what_is_unknown_may_be_a_modules(#[case] manifest: &str) {
    let input = Input { modulepath: vec!["modules".into()], ..input(manifest) };
    assert!(matches!(read(&input), Err(Refusal::Beyond(_))));
}

const FRAGMENTS: [&str; 48] = [
    "notify { a: }",
    "class k",
    "define d",
    "include k",
    "d { a: ",
    "Notify",
    "Notify[a]",
    "Sensitive(",
    "$v",
    "$v = ",
    "k::",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    ":",
    ";",
    ",",
    "=>",
    "+>",
    "->",
    "<~",
    "<|",
    "|>",
    "==",
    "@",
    "@(E)",
    "@(\"E\"/)",
    "|- E",
    "E",
    "\n",
    " ",
    "\"",
    "'",
    "${",
    "\\",
    "\\u",
    "é",
    "#",
    "/*",
    "-",
    "0",
    "1.",
    "default",
    "message",
    "*",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_compiles_or_is_refused_at_a_line(pieces in prop::collection::vec(prop::sample::select(&FRAGMENTS[..]), 1..14)) {
        if let Err(Refusal::Mistake(error) | Refusal::Beyond(error)) = read(&input(&pieces.concat())) {
            prop_assert!(error.location.is_some_and(|place| place.line > 0));
        }
    }
}
