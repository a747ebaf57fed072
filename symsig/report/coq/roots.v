Lemma root_is_smaller a b u : 0 <= u -> 0 <= a -> 0 <= a ^ 2 - b ^ 2 * u -> 0 <= a + b * sqrt u.
Proof.
  intros U A. rewrite <- (sqrt_sqrt u U) at 1. replace (b ^ 2 * _) with ((b * sqrt u) ^ 2) by ring.
  generalize (b * sqrt u). intros. nra.
Qed.

Lemma root_is_larger a b u : 0 <= u -> 0 <= b -> 0 <= - (a ^ 2 - b ^ 2 * u) -> 0 <= a + b * sqrt u.
Proof.
  intros U B. rewrite <- (sqrt_sqrt u U) at 1. replace (b ^ 2 * _) with ((b * sqrt u) ^ 2) by ring.
  generalize (b * sqrt u), (Rmult_le_pos _ _ B (sqrt_pos u)). intros. nra.
Qed.
