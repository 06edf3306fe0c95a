// The number that a learner means by an answer such as "-6,135", "1/4" or "2 × (0.668 − 1)".

const FUNCTIONS = new Map([
  ...["exp", "log", "sqrt", "sin", "cos", "tan", "tanh", "abs"].map((name) => [name, Math[name]]),
  ["ln", Math.log],
  ["sigmoid", (z) => 1 / (1 + Math.exp(-z))],
]);

// A comma may mark decimals or thousands, so a text can have two readings. NaN is left out.
function readingsOf(typed) {
  const text = typed
    .replaceAll("²", "^2")
    .replaceAll("³", "^3")
    .normalize("NFKC")
    .replace(/^.*=/, "")
    .replace(/[−–]/g, "-")
    .replace(/[×·]|(?<![a-z])x/g, "*")
    .replace(/[÷⁄]/g, "/")
    .replaceAll("**", "^");
  const withoutThousands = text.replace(/(?<=[1-9]\d*)[, ](?=\d{3}(?!\d))/g, "");
  return [text.replaceAll(",", "."), withoutThousands].map(calculate).filter(Number.isFinite);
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
    while (["*", "/", "("].includes(tokens[0])) {
      take("*"); // which may be left out before a bracket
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
    if (FUNCTIONS.has(tokens[0])) return FUNCTIONS.get(tokens.shift())(operand());
    if (!take("(")) return Number(tokens.shift());
    const inside = sum();
    return take(")") ? inside : NaN;
  }

  const result = sum();
  return tokens.length ? NaN : result;
}
