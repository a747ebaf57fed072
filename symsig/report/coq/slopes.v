(* A bound that is attained follows from the sign of a derivative, by the mean value theorem. *)
Section Slopes.
  Local Notation slope := derivable_pt_lim.
  Variables (f g : R -> R) (x a b : R).

  Lemma slope_eq : slope f x a -> a = b -> slope f x b.
  Proof. now intros ? <-. Qed.
  Lemma slope_neg : slope f x a -> slope (fun t => - f t) x (- a).
  Proof. apply derivable_pt_lim_opp. Qed.
  Lemma slope_add : slope f x a -> slope g x b -> slope (fun t => f t + g t) x (a + b).
  Proof. apply derivable_pt_lim_plus. Qed.
  Lemma slope_sub : slope f x a -> slope g x b -> slope (fun t => f t - g t) x (a - b).
  Proof. apply derivable_pt_lim_minus. Qed.
  Lemma slope_mul : slope f x a -> slope g x b -> slope (fun t => f t * g t) x (a * g x + f x * b).
  Proof. apply derivable_pt_lim_mult. Qed.
  Lemma slope_div : slope f x a -> slope g x b -> g x <> 0 ->
    slope (fun t => f t / g t) x (a / g x - f x * b * (1 / g x) ^ 2).
  Proof.
    intros. replace (_ - _) with ((a * g x - b * f x) / (g x * g x)) by now field.
    now apply (derivable_pt_lim_div f g).
  Qed.
  Lemma slope_of : slope f x a -> slope g (f x) b -> slope (fun t => g (f t)) x (b * a).
  Proof. apply derivable_pt_lim_comp. Qed.
  Lemma slope_sqrt : 0 < x -> slope sqrt x (1 / (2 * sqrt x)).
  Proof. unfold Rdiv. rewrite Rmult_1_l. apply derivable_pt_lim_sqrt. Qed.

  Hypothesis derivative : forall t, a <= t <= b -> slope f t (g t).

  Lemma rising : a < b -> (forall t, a < t < b -> 0 < g t) -> f a < f b.
  Proof. intros L S. destruct (MVT_cor2 f g a b L derivative) as (t & E & T). specialize (S t T). nra. Qed.
  Lemma falling : a < b -> (forall t, a < t < b -> 0 < - g t) -> f b < f a.
  Proof. intros L S. destruct (MVT_cor2 f g a b L derivative) as (t & E & T). specialize (S t T). nra. Qed.
  Lemma not_falling : a <= b -> (forall t, a < t < b -> 0 <= g t) -> f a <= f b.
  Proof.
    intros [L | ->] S; [| lra]. destruct (MVT_cor2 f g a b L derivative) as (t & E & T). specialize (S t T). nra.
  Qed.
  Lemma not_rising : a <= b -> (forall t, a < t < b -> 0 <= - g t) -> f b <= f a.
  Proof.
    intros [L | ->] S; [| lra]. destruct (MVT_cor2 f g a b L derivative) as (t & E & T). specialize (S t T). nra.
  Qed.
End Slopes.

Ltac differentiate :=
  cbv beta;
  lazymatch goal with
  | |- derivable_pt_lim (fun _ => ?c) ?x _ => exact (derivable_pt_lim_const c x)
  | |- derivable_pt_lim (fun t => t) ?x _ => exact (derivable_pt_lim_id x)
  | |- derivable_pt_lim (fun t => - @?f t) _ _ => eapply (slope_neg f); differentiate
  | |- derivable_pt_lim (fun t => @?f t + @?g t) _ _ => eapply (slope_add f g); differentiate
  | |- derivable_pt_lim (fun t => @?f t - @?g t) _ _ => eapply (slope_sub f g); differentiate
  | |- derivable_pt_lim (fun t => @?f t * @?g t) _ _ => eapply (slope_mul f g); differentiate
  | |- derivable_pt_lim (fun t => @?f t / @?g t) _ _ =>
      eapply (slope_div f g); [differentiate | differentiate | cbv beta; lra]
  | |- derivable_pt_lim (fun t => @?f t ^ ?n) _ _ =>
      eapply (slope_of f (fun u => u ^ n)); [differentiate | apply derivable_pt_lim_pow]
  | |- derivable_pt_lim (fun t => ?g (@?f t)) _ _ =>
      eapply (slope_of f g); [differentiate | cbv beta];
      lazymatch g with
      | exp => apply derivable_pt_lim_exp
      | sin => apply derivable_pt_lim_sin
      | cos => apply derivable_pt_lim_cos
      | atan => apply derivable_pt_lim_atan
      | ln => apply derivable_pt_lim_ln; lra
      | sqrt => apply slope_sqrt; lra
      end
  end.

Ltac check_derivative :=
  eapply slope_eq; [differentiate | cbv beta; rewrite ?INR_IZR_INZ; cbn [pred Z.of_nat Pos.of_succ_nat Pos.succ]];
  unfold Rdiv; ring.
