import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv", "docs", "nx_ddpg/plotting/web/vendor"] },
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, d3: "readonly" } }, rules: { eqeqeq: "error" } },
];
