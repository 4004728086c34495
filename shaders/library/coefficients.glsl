// Written by tools/generate_coefficients.py. Do not edit.

#define word_window BY_WIDTH(uvec4, u64vec4)
#define kLn2 BY_WIDTH(0.6931471824645996, 0.6931471805599453LF)
#define kLog2E BY_WIDTH(1.4426950216293335, 1.4426950408889634LF)
#define kSqrtHalf BY_WIDTH(0.7071067690849304, 0.7071067811865476LF)
#define kTwoOverPi BY_WIDTH(0.6366197466850281, 0.6366197723675814LF)
#define kDegreesPerRadian BY_WIDTH(57.295780181884766, 57.29577951308232LF)
#define kRadiansPerDegree BY_WIDTH(0.01745329238474369, 0.017453292519943295LF)
#define kModerateAngle BY_WIDTH(1536.0, 1572864.0LF)
#define kErfcCentre BY_WIDTH(2.0, 4.0LF)
#define kErfcLimit BY_WIDTH(11.0, 28.0LF)
#define kPiPair BY_WIDTH(vec2(3.1415927410125732, -8.742277657347586e-08), \
    dvec2(3.141592653589793LF, 1.2246467991473532e-16LF))
#define kInversePiPair BY_WIDTH(vec2(0.31830987334251404, 1.2841276486597053e-08), \
    dvec2(0.3183098861837907LF, -1.9678676675182486e-17LF))
#define kLn10Pair BY_WIDTH(vec2(2.3025851249694824, -3.1975435632602967e-08), \
    dvec2(2.302585092994046LF, -2.1707562233822494e-16LF))
#define kLog2EPair BY_WIDTH(vec2(1.4426950216293335, 1.925963033500011e-08), \
    dvec2(1.4426950408889634LF, 2.0355273740931033e-17LF))
#define kLog10EPair BY_WIDTH(vec2(0.4342944920063019, -1.0103049952192578e-08), \
    dvec2(0.4342944819032518LF, 1.098319650216765e-17LF))
#define kTwoThirdsPair BY_WIDTH(vec2(0.6666666865348816, -1.9868215517249155e-08), \
    dvec2(0.6666666666666666LF, 3.700743415417188e-17LF))
#define kStirlingConstantPair BY_WIDTH(vec2(0.418938547372818, -1.4168144879533884e-08), \
    dvec2(0.4189385332046727LF, 1.6728209650585413e-17LF))
#define kLn2Head BY_WIDTH(0.693145751953125, 0.6931471805598903LF)
#define kLn2Tail BY_WIDTH(1.428606765330187e-06, 5.497923018708371e-14LF)
#define kQuarterPiHead BY_WIDTH(0.7853982448577881, 0.7853981633974483LF)
#define kQuarterPiTail BY_WIDTH(-8.146034247147327e-08, 3.061616997868383e-17LF)
#define kHalfPiPart1 BY_WIDTH(1.57080078125, 1.5707963267341256LF)
#define kHalfPiPart2 BY_WIDTH(-4.470348358154297e-06, 6.077105485502443e-11LF)
#define kHalfPiPart3 BY_WIDTH(1.5892510418780148e-08, -4.9789962502207207e-17LF)
#define kHalfPiPart4 BY_WIDTH(7.443547731314504e-13, -2.940788670387328e-27LF)
#define kQuarterPiBits BY_WIDTH(0xc90fdaa2u, 0xc90fdaa22168c235UL)

#if kWidth == 32

// (e^r - 1 - r) / r^2 at x = r, on [-0.347, 0.347].
float ExpSeries(const float x) {
  float sum = 0.0013933753361925483;
  sum = fma(sum, x, 0.008363248780369759);
  sum = fma(sum, x, 0.041666463017463684);
  sum = fma(sum, x, 0.16666576266288757);
  return fma(sum, x, 0.5);
}

// (ln(1 + x) - x) / x^2, on [-0.293, 0.415].
float LogSeries(const float x) {
  float sum = -0.07849820703268051;
  sum = fma(sum, x, 0.12817959487438202);
  sum = fma(sum, x, -0.13105455040931702);
  sum = fma(sum, x, 0.14189650118350983);
  sum = fma(sum, x, -0.16627323627471924);
  sum = fma(sum, x, 0.20001938939094543);
  sum = fma(sum, x, -0.2500077784061432);
  sum = fma(sum, x, 0.33333322405815125);
  return fma(sum, x, -0.4999999701976776);
}

// (2 atanh s - 2 s - 2/3 s^3) / s^5 at x = s^2, on [0, 0.0295].
float AtanhSeries(const float x) {
  float sum = 0.19123214483261108;
  sum = fma(sum, x, 0.22204655408859253);
  sum = fma(sum, x, 0.28571534156799316);
  return fma(sum, x, 0.4000000059604645);
}

// (sinh a - a) / a^3 at x = a^2, on [0, 1].
float SinhSeries(const float x) {
  float sum = 2.806290467560757e-06;
  sum = fma(sum, x, 0.00019838100706692785);
  sum = fma(sum, x, 0.008333339355885983);
  return fma(sum, x, 0.1666666716337204);
}

// (tanh a - a) / a^3 at x = a^2, on [0, 0.391].
float TanhSeries(const float x) {
  float sum = -0.0061028869822621346;
  sum = fma(sum, x, 0.021002231165766716);
  sum = fma(sum, x, -0.053852200508117676);
  sum = fma(sum, x, 0.13332779705524445);
  return fma(sum, x, -0.333333283662796);
}

// (sin r - r) / r^3 at x = r^2, on [0, 0.618].
float SinSeries(const float x) {
  float sum = -0.00019587480346672237;
  sum = fma(sum, x, 0.008332746103405952);
  return fma(sum, x, -0.166666641831398);
}

// (cos r - 1 + r^2 / 2) / r^4 at x = r^2, on [0, 0.618].
float CosSeries(const float x) {
  float sum = 2.454752211633604e-05;
  sum = fma(sum, x, -0.0013888301327824593);
  return fma(sum, x, 0.0416666641831398);
}

// (asin s - s) / s^3 at x = s^2, on [0, 0.25].
float AsinSeries(const float x) {
  float sum = 0.03380574658513069;
  sum = fma(sum, x, 0.017077859491109848);
  sum = fma(sum, x, 0.03111615590751171);
  sum = fma(sum, x, 0.04459803178906441);
  sum = fma(sum, x, 0.07500098645687103);
  return fma(sum, x, 0.1666666567325592);
}

// (atan t - t) / t^3 at x = t^2, on [0, 0.25].
float AtanSeries(const float x) {
  float sum = 0.04235794395208359;
  sum = fma(sum, x, -0.08241855353116989);
  sum = fma(sum, x, 0.11008278280496597);
  sum = fma(sum, x, -0.1427992731332779);
  sum = fma(sum, x, 0.19999879598617554);
  return fma(sum, x, -0.3333333432674408);
}

// erf a / a - 1 at x = a^2, on [0, 1].
float ErfSeries(const float x) {
  float sum = 7.882497448008507e-05;
  sum = fma(sum, x, -0.0008018855005502701);
  sum = fma(sum, x, 0.005189312156289816);
  sum = fma(sum, x, -0.02685432881116867);
  sum = fma(sum, x, 0.11283597350120544);
  sum = fma(sum, x, -0.3761262595653534);
  return fma(sum, x, 0.12837916612625122);
}

// (1 + 2 a) e^(a^2) erfc a at x = (a - kErfcCentre) / (a + kErfcCentre), on [-0.6, 0.692].
float ErfcSeries(const float x) {
  float sum = -0.00020981575653422624;
  sum = fma(sum, x, -0.0012633810983970761);
  sum = fma(sum, x, 0.0011331620626151562);
  sum = fma(sum, x, 0.008657019585371017);
  sum = fma(sum, x, -0.008001977577805519);
  sum = fma(sum, x, -0.05421064421534538);
  sum = fma(sum, x, 0.16404837369918823);
  sum = fma(sum, x, -0.1660308837890625);
  sum = fma(sum, x, -0.092763751745224);
  return fma(sum, x, 1.2769783735275269);
}

// y (ln gamma(y) - (y - 1/2) ln y + y - ln(2 pi) / 2) at x = 1 / y^2, on [0, 0.0625].
float StirlingSeries(const float x) {
  float sum = -0.0005069757462479174;
  sum = fma(sum, x, 0.000790401070844382);
  sum = fma(sum, x, -0.0027777382638305426);
  return fma(sum, x, 0.0833333358168602);
}

// ln gamma(2 + x) / x, on [-0.25, 0.25].
float LogGammaSeries(const float x) {
  float sum = -0.0012211499270051718;
  sum = fma(sum, x, 0.002947142580524087);
  sum = fma(sum, x, -0.007384435273706913);
  sum = fma(sum, x, 0.020579028874635696);
  sum = fma(sum, x, -0.06735231727361679);
  sum = fma(sum, x, 0.32246705889701843);
  return fma(sum, x, 0.42278432846069336);
}

// Four words of 2 / pi from word `index` on. Word 0 lies before the point.
word_window TwoOverPiWords_f32(const int index) {
  bool skip4 = (index & 4) != 0;
  word w4_0 = Select(skip4, 0xf534ddc0u, 0x00000000u);
  word w4_1 = Select(skip4, 0xdb629599u, 0xa2f9836eu);
  word w4_2 = Select(skip4, 0x3c439041u, 0x4e441529u);
  word w4_3 = Select(skip4, 0xfe5163abu, 0xfc2757d1u);
  bool skip2 = (index & 2) != 0;
  word w2_0 = Select(skip2, w4_2, w4_0);
  word w2_1 = Select(skip2, w4_3, w4_1);
  word w2_2 = Select(skip2, 0xf534ddc0u, w4_2);
  word w2_3 = Select(skip2, 0xdb629599u, w4_3);
  word w2_4 = Select(skip2, 0x3c439041u, 0xf534ddc0u);
  bool skip1 = (index & 1) != 0;
  word w1_0 = Select(skip1, w2_1, w2_0);
  word w1_1 = Select(skip1, w2_2, w2_1);
  word w1_2 = Select(skip1, w2_3, w2_2);
  word w1_3 = Select(skip1, w2_4, w2_3);
  return word_window(w1_0, w1_1, w1_2, w1_3);
}

#else

// (e^r - 1 - r) / r^2 at x = r, on [-0.347, 0.347].
double ExpSeries(const double x) {
  double sum = 2.5105337938760716e-08LF;
  sum = fma(sum, x, 2.7620231608750013e-07LF);
  sum = fma(sum, x, 2.7557255109098465e-06LF);
  sum = fma(sum, x, 2.4801520994318236e-05LF);
  sum = fma(sum, x, 0.00019841269875050602LF);
  sum = fma(sum, x, 0.0013888888917408333LF);
  sum = fma(sum, x, 0.00833333333332607LF);
  sum = fma(sum, x, 0.04166666666662374LF);
  sum = fma(sum, x, 0.1666666666666667LF);
  return fma(sum, x, 0.5000000000000001LF);
}

// (2 atanh s - 2 s - 2/3 s^3) / s^5 at x = s^2, on [0, 0.0295].
double AtanhSeries(const double x) {
  double sum = 0.11726313747556957LF;
  sum = fma(sum, x, 0.11705932168267183LF);
  sum = fma(sum, x, 0.13334816240995487LF);
  sum = fma(sum, x, 0.1538459474614216LF);
  sum = fma(sum, x, 0.181818183374632LF);
  sum = fma(sum, x, 0.2222222222164651LF);
  sum = fma(sum, x, 0.2857142857142938LF);
  return fma(sum, x, 0.4LF);
}

// (sinh a - a) / a^3 at x = a^2, on [0, 1].
double SinhSeries(const double x) {
  double sum = 7.746183786252816e-13LF;
  sum = fma(sum, x, 1.605767946801234e-10LF);
  sum = fma(sum, x, 2.5052117697660347e-08LF);
  sum = fma(sum, x, 2.755731919137273e-06LF);
  sum = fma(sum, x, 0.0001984126984132422LF);
  sum = fma(sum, x, 0.008333333333333299LF);
  return fma(sum, x, 0.16666666666666666LF);
}

// (tanh a - a) / a^3 at x = a^2, on [0, 0.391].
double TanhSeries(const double x) {
  double sum = -1.7255292225919037e-05LF;
  sum = fma(sum, x, 7.962123359833119e-05LF);
  sum = fma(sum, x, -0.00023079526839393138LF);
  sum = fma(sum, x, 0.0005874465826661409LF);
  sum = fma(sum, x, -0.001455312024423126LF);
  sum = fma(sum, x, 0.003592059471449201LF);
  sum = fma(sum, x, -0.008863229885302562LF);
  sum = fma(sum, x, 0.021869488263992078LF);
  sum = fma(sum, x, -0.05396825396150551LF);
  sum = fma(sum, x, 0.13333333333326794LF);
  return fma(sum, x, -0.3333333333333332LF);
}

// (sin r - r) / r^3 at x = r^2, on [0, 0.618].
double SinSeries(const double x) {
  double sum = 1.5917874429577524e-10LF;
  sum = fma(sum, x, -2.5051128314553713e-08LF);
  sum = fma(sum, x, 2.7557316085659493e-06LF);
  sum = fma(sum, x, -0.00019841269836726132LF);
  sum = fma(sum, x, 0.008333333333330927LF);
  return fma(sum, x, -0.16666666666666666LF);
}

// (cos r - 1 + r^2 / 2) / r^4 at x = r^2, on [0, 0.618].
double CosSeries(const double x) {
  double sum = -1.1382472519932645e-11LF;
  sum = fma(sum, x, 2.087614405262997e-09LF);
  sum = fma(sum, x, -2.755731726112311e-07LF);
  sum = fma(sum, x, 2.4801587298745306e-05LF);
  sum = fma(sum, x, -0.0013888888888887385LF);
  return fma(sum, x, 0.041666666666666664LF);
}

// (asin s - s) / s^3 at x = s^2, on [0, 0.25].
double AsinSeries(const double x) {
  double sum = 0.028878362746452394LF;
  sum = fma(sum, x, -0.015032162599250314LF);
  sum = fma(sum, x, 0.01751883397953867LF);
  sum = fma(sum, x, 0.005413184483715509LF);
  sum = fma(sum, x, 0.01033337215296726LF);
  sum = fma(sum, x, 0.011477517005507167LF);
  sum = fma(sum, x, 0.01397138708310213LF);
  sum = fma(sum, x, 0.017352380709839098LF);
  sum = fma(sum, x, 0.022372173467043486LF);
  sum = fma(sum, x, 0.03038194412500875LF);
  sum = fma(sum, x, 0.04464285714653523LF);
  sum = fma(sum, x, 0.0749999999999834LF);
  return fma(sum, x, 0.16666666666666669LF);
}

// (atan t - t) / t^3 at x = t^2, on [0, 0.25].
double AtanSeries(const double x) {
  double sum = -0.009240823931354782LF;
  sum = fma(sum, x, 0.02504413334455908LF);
  sum = fma(sum, x, -0.038091290434468725LF);
  sum = fma(sum, x, 0.04628960510483861LF);
  sum = fma(sum, x, -0.05240323840202828LF);
  sum = fma(sum, x, 0.058796139661525026LF);
  sum = fma(sum, x, -0.06666439433808748LF);
  sum = fma(sum, x, 0.07692294974053462LF);
  sum = fma(sum, x, -0.09090908631869019LF);
  sum = fma(sum, x, 0.11111111101218353LF);
  sum = fma(sum, x, -0.14285714285603243LF);
  sum = fma(sum, x, 0.1999999999999951LF);
  return fma(sum, x, -0.3333333333333333LF);
}

// erf a / a - 1 at x = a^2, on [0, 1].
double ErfSeries(const double x) {
  double sum = -7.798543850549947e-10LF;
  sum = fma(sum, x, 1.3721520406351094e-08LF);
  sum = fma(sum, x, -1.6208829856810202e-07LF);
  sum = fma(sum, x, 1.6447471190594618e-06LF);
  sum = fma(sum, x, -1.4924740785377576e-05LF);
  sum = fma(sum, x, 0.00012055295112667001LF);
  sum = fma(sum, x, -0.0008548325982543225LF);
  sum = fma(sum, x, 0.005223977607269946LF);
  sum = fma(sum, x, -0.026866170643256995LF);
  sum = fma(sum, x, 0.1128379167094513LF);
  sum = fma(sum, x, -0.37612638903183543LF);
  return fma(sum, x, 0.12837916709551256LF);
}

// (1 + 2 a) e^(a^2) erfc a at x = (a - kErfcCentre) / (a + kErfcCentre), on [-0.778, 0.75].
double ErfcSeries(const double x) {
  double sum = -1.0259761788226158e-08LF;
  sum = fma(sum, x, -1.2167685507720441e-08LF);
  sum = fma(sum, x, 1.0502172995421596e-07LF);
  sum = fma(sum, x, 6.686966046008695e-08LF);
  sum = fma(sum, x, -8.217017419573221e-07LF);
  sum = fma(sum, x, 2.9973822113030534e-07LF);
  sum = fma(sum, x, 5.708016503141307e-06LF);
  sum = fma(sum, x, -1.122484808296712e-05LF);
  sum = fma(sum, x, -2.4398703037741785e-05LF);
  sum = fma(sum, x, 0.00015062253991419101LF);
  sum = fma(sum, x, -0.00019925679305118896LF);
  sum = fma(sum, x, -0.0007577734593467061LF);
  sum = fma(sum, x, 0.005031969989781338LF);
  sum = fma(sum, x, -0.016197734036726776LF);
  sum = fma(sum, x, 0.037167515536670644LF);
  sum = fma(sum, x, -0.06633036581373383LF);
  sum = fma(sum, x, 0.0937328349983771LF);
  sum = fma(sum, x, -0.10103906603624849LF);
  sum = fma(sum, x, 0.06809705425469237LF);
  sum = fma(sum, x, 0.015379652102618942LF);
  sum = fma(sum, x, -0.13962111684056253LF);
  return fma(sum, x, 1.2329951186255526LF);
}

// y (ln gamma(y) - (y - 1/2) ln y + y - ln(2 pi) / 2) at x = 1 / y^2, on [0, 0.0625].
double StirlingSeries(const double x) {
  double sum = -0.1753502491096262LF;
  sum = fma(sum, x, 0.08641856151332654LF);
  sum = fma(sum, x, -0.024368040189502862LF);
  sum = fma(sum, x, 0.006214071171079563LF);
  sum = fma(sum, x, -0.0019126512521378185LF);
  sum = fma(sum, x, 0.0008416746512427891LF);
  sum = fma(sum, x, -0.0005952373980758306LF);
  sum = fma(sum, x, 0.0007936507903711944LF);
  sum = fma(sum, x, -0.0027777777777717436LF);
  return fma(sum, x, 0.08333333333333333LF);
}

// ln gamma(2 + x) / x, on [-0.25, 0.25].
double LogGammaSeries(const double x) {
  double sum = 4.605949718897681e-06LF;
  sum = fma(sum, x, -9.899047565180554e-06LF);
  sum = fma(sum, x, 2.0485320218684818e-05LF);
  sum = fma(sum, x, -4.48863525599325e-05LF);
  sum = fma(sum, x, 9.945856349603005e-05LF);
  sum = fma(sum, x, -0.00022315646644990037LF);
  sum = fma(sum, x, 0.000509669497793442LF);
  sum = fma(sum, x, -0.0011927538742302435LF);
  sum = fma(sum, x, 0.002890510331095981LF);
  sum = fma(sum, x, -0.0073855510290651LF);
  sum = fma(sum, x, 0.020580808427782493LF);
  sum = fma(sum, x, -0.06735230105319656LF);
  sum = fma(sum, x, 0.3224670334241132LF);
  return fma(sum, x, 0.42278433509846713LF);
}

// Four words of 2 / pi from word `index` on. Word 0 lies before the point.
word_window TwoOverPiWords_f64(const int index) {
  bool skip16 = (index & 16) != 0;
  word w16_0 = Select(skip16, 0x7527bac7ebe5f17bUL, 0x0000000000000000UL);
  word w16_1 = Select(skip16, 0x3d0739f78a5292eaUL, 0xa2f9836e4e441529UL);
  word w16_2 = Select(skip16, 0x6bfb5fb11f8d5d08UL, 0xfc2757d1f534ddc0UL);
  word w16_3 = Select(skip16, 0x56033046fc7b6babUL, 0xdb6295993c439041UL);
  bool skip8 = (index & 8) != 0;
  word w8_0 = Select(skip8, 0xe88235f52ebb4484UL, w16_0);
  word w8_1 = Select(skip8, 0xe99c7026b45f7e41UL, w16_1);
  word w8_2 = Select(skip8, 0x3991d639835339f4UL, w16_2);
  word w8_3 = Select(skip8, 0x9c845f8bbdf9283bUL, w16_3);
  word w8_4 = Select(skip8, 0x1ff897ffde05980fUL, 0xfe5163abdebbc561UL);
  word w8_5 = Select(skip8, 0xef2f118b5a0a6d1fUL, 0xb7246e3a424dd2e0UL);
  word w8_6 = Select(skip8, 0x6d367ecf27cb09b7UL, 0x06492eea09d1921cUL);
  word w8_7 = Select(skip8, 0x4f463f669e5fea2dUL, 0xfe1deb1cb129a73eUL);
  word w8_8 = Select(skip8, 0x7527bac7ebe5f17bUL, 0xe88235f52ebb4484UL);
  word w8_9 = Select(skip8, 0x3d0739f78a5292eaUL, 0xe99c7026b45f7e41UL);
  word w8_10 = Select(skip8, 0x6bfb5fb11f8d5d08UL, 0x3991d639835339f4UL);
  bool skip4 = (index & 4) != 0;
  word w4_0 = Select(skip4, w8_4, w8_0);
  word w4_1 = Select(skip4, w8_5, w8_1);
  word w4_2 = Select(skip4, w8_6, w8_2);
  word w4_3 = Select(skip4, w8_7, w8_3);
  word w4_4 = Select(skip4, w8_8, w8_4);
  word w4_5 = Select(skip4, w8_9, w8_5);
  word w4_6 = Select(skip4, w8_10, w8_6);
  bool skip2 = (index & 2) != 0;
  word w2_0 = Select(skip2, w4_2, w4_0);
  word w2_1 = Select(skip2, w4_3, w4_1);
  word w2_2 = Select(skip2, w4_4, w4_2);
  word w2_3 = Select(skip2, w4_5, w4_3);
  word w2_4 = Select(skip2, w4_6, w4_4);
  bool skip1 = (index & 1) != 0;
  word w1_0 = Select(skip1, w2_1, w2_0);
  word w1_1 = Select(skip1, w2_2, w2_1);
  word w1_2 = Select(skip1, w2_3, w2_2);
  word w1_3 = Select(skip1, w2_4, w2_3);
  return word_window(w1_0, w1_1, w1_2, w1_3);
}

#endif
