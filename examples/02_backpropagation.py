"""Backpropagation by hand, and then checked."""

from neuron import Value, check, draw, explain, formula, grad

w, x, b, y = Value(10, "w"), Value(3, "x"), Value(1, "b"), Value(30, "y")
error = w * x + b - y
J = error**2 / 2

# By hand, from the outside in: J changes with the error, and the error changes with w.
dJ_derror = error.data
derror_dw = x.data
print(check(J, w, answer=dJ_derror * derror_dw))

# A common slip is to stop after the outer derivative.
print(check(J, w, answer="w*x + b - y"))

# The engine does the same, one node at a time.
print(explain(J))
print("dJ/dw =", formula(grad(J, [w])[0]))
print(check(J))
draw(J, "backpropagation.svg")
