static float normal_distribution(float x) {
  return 0.5f * erfc(-x * M_SQRT1_2_F);
}

// The prices of European call and put options.
kernel void blackscholes(global float* calls, global float* puts, global const float* spots,
                         global const float* strikes, global const float* years, float rate, float volatility) {
  const size_t i = get_global_id(0);
  const float spot = spots[i], strike = strikes[i], time = years[i];

  const float spread = volatility * sqrt(time);
  const float upper = (log(spot / strike) + rate * time) / spread + 0.5f * spread;
  const float discounted = strike * exp(-rate * time);
  const float call = spot * normal_distribution(upper) - discounted * normal_distribution(upper - spread);
  calls[i] = call;
  puts[i] = call - spot + discounted;
}
