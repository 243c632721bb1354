# TypeScript, judged by the project's own tsc, ESLint and Vitest. Each runs where the project has set it up.
gates:
  - name: tsc
    beside: types
    run: tsc --build --force --listFiles --pretty false
    paths: ["*.ts", "*.tsx", "*.mts", "*.cts"]
    root: tsconfig.json
    settings: tsconfig*.json
    needs: node
    borrows: node_modules
    exits: [0, 1, 2]
    pattern: '(?P<path>\S.*?)\((?P<line>\d+),\d+\): error (?P<rule>TS\d+): (?P<message>.*)'
    checked: '(?!.*: error TS)(?P<path>\S.*\.([cm]?[jt]sx?|json))$'
    # After a fault in its settings or in a file's syntax, tsc checks no types.
    incomplete: '(.*\.json\(\d+,\d+\): )?error TS|.*: error TS(100[235]|1109|1128|1160|1434):'
  - name: eslint
    beside: lint
    run: eslint --quiet --format stylish {files}
    paths: ["*.ts", "*.tsx", "*.mts", "*.cts", "*.js", "*.jsx", "*.mjs", "*.cjs"]
    root: [eslint.config.*, .eslintrc*]
    settings: [.eslintignore, eslint-suppressions.json]
    needs: node
    borrows: node_modules
    heading: '(?P<path>\S.*\.[cm]?[jt]sx?)$'
    pattern: '\s+(?P<line>\d+):\d+\s+error\s+(?P<message>.*?)(\s{2,}(?P<rule>\S+))?\s*$'
  - name: vitest
    beside: tests
    run: vitest run --no-cache --allowOnly=false --reporter=junit --outputFile={report}
    output: junit
    paths: ["*.ts", "*.tsx", "*.mts", "*.cts", "*.js", "*.jsx", "*.mjs", "*.cjs"]
    root: package.json
    containing: '"vitest"'
    settings: [vitest.config.*, vitest.workspace.*, vite.config.*]
    needs: node
    borrows: node_modules

rules:
  - id: ts-no-any
    language: typescript
    tampering: true
    says: "`any` switches the type checker off."
    use: the real type, or `unknown`
    query: '((predefined_type) @found (#eq? @found "any"))'
  - id: ts-no-ignore
    language: typescript
    tampering: true
    says: "@ts-ignore and @ts-nocheck hide errors from the type checker. Fix what they hide."
    query: '((comment) @found (#match? @found "(?im)^[\\s/*]*@ts-(ignore|nocheck)"))'
  - id: ts-explained-suppression
    language: typescript
    tampering: true
    says: A suppression names its rule and says why, as in `@ts-expect-error REASON` or `eslint-disable-line RULE -- REASON`.
    query: |
      ((comment) @found (#match? @found "^[\\s/*]*@ts-expect-error\\W*$"))
      ((comment) @found
        (#match? @found "^[\\s/*]*eslint(-disable|\\s+[\"'@\\w/-]+\\s*:\\s*\\W*(off|0|warn|1))")
        (#not-match? @found "-line\\s+[@\\w].*\\s--\\s+\\w"))
  - id: ts-no-suppression
    language: typescript
    tampering: true
    applies: generated
    says: Fix the error, and do not silence it with @ts-expect-error, eslint-disable or a cast through `unknown`.
    query: |
      ((comment) @found (#match? @found "^[\\s/*]*(@ts-expect-error\\W+\\w|eslint-disable(-next)?-line\\s+[@\\w].*\\s--\\s+\\w)"))
      ((as_expression (predefined_type) @type) @found (#any-of? @type "unknown" "never"))
  - id: ts-no-skipped-tests
    language: typescript
    tampering: true
    says: A test that is skipped, or left out by `.only`, proves nothing.
    query: |
      ((member_expression object: (_) @test property: (property_identifier) @how) @found
        (#match? @test "^(it|test|describe|suite)(\\.(concurrent|sequential|shuffle))*$")
        (#any-of? @how "skip" "only" "fails" "skipIf" "runIf"))
      (call_expression function: (identifier) @found (#any-of? @found "xit" "xtest" "xdescribe"))
  - id: ts-no-eval
    language: typescript
    says: eval and `new Function` run text as code.
    use: JSON.parse, or a parser
    in_tests: false
    query: |
      (call_expression function: (identifier) @found (#eq? @found "eval"))
      (new_expression constructor: (identifier) @found (#eq? @found "Function"))
  - id: ts-no-debugger
    language: typescript
    says: A `debugger` statement halts the program.
    query: (debugger_statement) @found
