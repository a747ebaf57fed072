Lemma tanh_by_exp u : tanh u = 1 - 2 / (exp (2 * u) + 1).
Proof.
  unfold tanh, sinh, cosh. replace (2 * u) with (u + u) by ring. rewrite exp_plus, exp_Ropp.
  pose proof (exp_pos u). field. split; nra.
Qed.

Lemma even_power u n : 0 <= u ^ (2 * n).
Proof. rewrite pow_mult. apply pow_le, pow2_ge_0. Qed.

(* Proves an equation, and uses it in the goal. *)
Tactic Notation "using" constr(equation) "by" tactic3(reason) :=
  let E := fresh in assert (E : equation) by reason; try rewrite E; clear E.
