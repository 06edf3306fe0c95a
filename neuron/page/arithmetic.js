// The number that a learner means by an answer such as "-6,135", "1/4" or "2 × (0.668 − 1)".

const FROM_MATH = ["exp", "log", "sqrt", "sin", "cos", "tan", "atan", "tanh", "abs", "sign"];
const FUNCTIONS = new Map([
  ...FROM_MATH.map((name) => [name, Math[name]]),
  ["ln", Math.log],
  ["maximum", Math.max],
  ["minimum", Math.min],
  ["step", (z) => Number(z > 0)],
  ["relu", (z) => Math.max(z, 0)],
  ["sigmoid", (z) => 1 / (1 + Math.exp(-z))],
  ["softplus", (z) => Math.log1p(Math.exp(z))],
  ["softmax", (...all) => all.map((own) => 1 / all.reduce((sum, z) => sum + Math.exp(z - own), 0))],
]);

// A comma may mark decimals or thousands, so a text can have two readings. NaN is left out.
function readingsOf(typed) {
  const text = typed
    .replace(/[⁻⁰¹²³⁴-⁹]+/g, "^($&)")
    .normalize("NFKC")
    .replace(/=\s*\??\s*$/, "")
    .replace(/^.*=/, "")
    .replace(/[−–]/g, "-")
    .replace(/[×·]|(?<![a-z])x/g, "*")
    .replace(/[÷⁄]/g, "/")
    .replaceAll("**", "^");
  const withoutThousands = text.replace(/(?<=[1-9]\d*)[, ](?=\d{3}(?!\d))/g, "");
  return [text.replace(/,(?=\d)/g, "."), withoutThousands].map(calculate).filter(Number.isFinite);
}

function calculate(text) {
  const tokens = text.match(/(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[a-z]+|\S/gi) ?? [];
  const take = (sign) => tokens[0] === sign && tokens.shift();

  function sum() {
    let total = product();
    while (["+", "-"].includes(tokens[0])) total += product(); // which takes the sign
    return total;
  }

  function product() {
    let result = power();
    while (["*", "/", "("].includes(tokens[0]) || FUNCTIONS.has(tokens[0])) {
      take("*"); // which may be left out before a bracket or a function
      result = take("/") ? result / power() : result * power();
    }
    return result;
  }

  function power() {
    if (take("-")) return -power();
    if (take("+")) return power();
    const base = operand();
    return take("^") ? base ** power() : base;
  }

  function operand() {
    if (take("e")) return Math.E;
    const apply = FUNCTIONS.has(tokens[0]) ? FUNCTIONS.get(tokens.shift()) : null;
    if (!take("(")) return (apply ?? Number)(Number(tokens.shift()));
    const inside = [sum()];
    while (apply && take(",")) inside.push(sum());
    const result = take(")") ? (apply ?? Number)(...inside) : NaN;
    return Array.isArray(result) ? result[tokens.shift() - 1] : result; // as in softmax(1, 2)₁
  }

  const result = sum();
  return tokens.length ? NaN : result;
}
