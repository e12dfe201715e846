// The page layout and hash routing.

import { ClickGuard, runAction } from "./actions.js";
import { hasToken, setToken, signOut, storeAddressToken } from "./api.js";
import { BatchPage } from "./batch.js";
import { ClassifyPage } from "./classify.js";
import { ErrorMessage, Field, Form, QuietButton, Tabs } from "./controls.js";
import { cancelDialogs, Dialogs } from "./dialogs.js";
import { DiscoverPage } from "./discover.js";
import { getLibraryName } from "./domains.js";
import { RebuildBanner } from "./editing.js";
import { formatError, language, switchLanguage, t } from "./language.js";
import { LibraryPage } from "./library.js";
import { showEntry } from "./navigation.js";
import { Notices, notify } from "./notices.js";
import { ResultPage } from "./result.js";
import { ResultsPage } from "./results.js";
import { ReviewPage } from "./review.js";
import { SimilarityPage } from "./similarity.js";
import { SortPage } from "./sort.js";
import { poll, serverState } from "./state.js";
import { h, mount, update } from "./view.js";

const PAGES = {
  sort: SortPage,
  classify: ClassifyPage,
  results: ResultsPage,
  similarity: SimilarityPage,
  library: LibraryPage,
};

const BATCH_PARTS = new Map([
  ["review", ReviewPage],
  ["discover", DiscoverPage],
]);

const isSignedOut = () => serverState.error?.status === 401;

function parseRoute() {
  const [path, query] = location.hash.slice(2).split("?");
  const [name, idText, part] = path.split("/");
  const page = Object.hasOwn(PAGES, name) ? name : serverState.server?.ready === false ? "sort" : "classify";
  const id = Number.parseInt(idText, 10);
  const detailView = id && { sort: BATCH_PARTS.get(part) ?? BatchPage, results: ResultPage }[page];
  return { page, View: detailView || PAGES[page], id, query: new URLSearchParams(query) };
}

function Header({ page }) {
  const toggleLanguage = () => {
    switchLanguage();
    update();
  };
  return h(
    "header",
    {},
    h("span", { class: "brand" }, h("img", { src: "icon.svg", alt: "" }), "textral"),
    h(Tabs, {
      label: t("pages"),
      kind: null,
      links: Object.keys(PAGES).map((name) => [t(name), `#/${name}`, name === page]),
    }),
    h("span", { class: "muted pushed optional name" }, serverState.server && getLibraryName()),
    hasToken() && !isSignedOut() && h(QuietButton, { action: signOut }, t("signOut")),
    h(QuietButton, { action: toggleLanguage, lang: language === "en" ? "zh-CN" : "en" }, t("otherLanguage")),
  );
}

function SignInForm() {
  const signIn = async ({ token }) => {
    setToken(token.trim());
    await poll();
    if (isSignedOut()) notify(t("wrongToken"), "bad");
  };
  const input = {
    name: "token",
    type: "password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    autocomplete: "current-password",
  };
  return h(
    Form,
    { class: "card stack sign-in", action: signIn },
    h("h1", {}, t("tokenTitle")),
    h("p", { class: "muted" }, t("tokenHelp")),
    h(Field, { label: t("token") }, h("input", input)),
    h("button", { class: "primary" }, t("signIn")),
  );
}

function App() {
  const [{ page, View, id, query }, { server, error }] = [parseRoute(), serverState];
  // Pins the route, because the default page changes once the first library is built.
  if (!location.hash && server) history.replaceState(null, "", `#/${page}`);
  document.documentElement.lang = language;
  document.title = `${t(page)} · textral`;
  const content = isSignedOut()
    ? h(SignInForm)
    : server
      ? h(View, { key: location.hash, id, query })
      : error && h(ErrorMessage, { error });
  const banner = error ? h("div", { class: "banner bad" }, formatError(error)) : h(RebuildBanner);
  return [
    h(Header, { page }),
    h("div", { id: "rebuild", role: "status" }, server && !isSignedOut() && banner),
    h("main", {}, content),
    h(
      "footer",
      {},
      server && h("p", {}, t("keptIn"), " ", h("code", {}, server.data)),
      h("a", { href: "api/openapi.json" }, t("api")),
    ),
    h(Notices),
    h(Dialogs),
    h(ClickGuard),
  ];
}

addEventListener("hashchange", ({ oldURL }) => {
  const previousHash = new URL(oldURL).hash;
  if (storeAddressToken(previousHash)) return poll();
  cancelDialogs();
  runAction(() => showEntry(previousHash));
});
storeAddressToken();
mount(App);
poll().then(() => showEntry());
