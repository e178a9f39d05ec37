use gpu_compute_sys::opencl::*;

const EXPECTED: [(&str, cl_device_fp_config); 8] = [
    ("DENORM", 1),
    ("INF_NAN", 2),
    ("ROUND_TO_NEAREST", 4),
    ("ROUND_TO_INF", 16),
    ("ROUND_TO_ZERO", 8),
    ("FMA", 32),
    ("SOFT_FLOAT", 64),
    ("CORRECTLY_ROUNDED_DIVIDE_SQRT", 128),
];

#[test]
fn values_are_in_order_with_their_names_and_bits() {
    assert!(FPConfig::values().is_sorted() && FPConfig::values().len() == EXPECTED.len());
    for (ordinal, (&flag, (name, bit))) in FPConfig::values().iter().zip(EXPECTED).enumerate() {
        assert_eq!((flag.ordinal(), flag.name(), flag.config()), (ordinal, name, bit));
        assert_eq!(
            (flag.to_string(), name.parse(), FPConfig::value_of(name)),
            (name.into(), Ok(flag), Ok(flag))
        );
    }
}

#[test]
fn only_exact_names_parse() {
    for name in ["", "fma", " FMA", "FMA ", "FMA\n", "CL_FP_FMA", "FMA|DENORM"] {
        assert!(
            name.parse::<FPConfig>().unwrap_err().to_string().contains("SOFT_FLOAT"),
            "{name:?}"
        );
    }
}

#[test]
fn every_set_holds_its_bits_and_ignores_the_rest() {
    for bits in 0..256 {
        let set = FPConfig::values_of(bits | 0xF0F0_0000_0000_0100);
        let names = EXPECTED.iter().filter(|(_, bit)| bits & bit != 0).map(|(name, _)| *name);
        assert!(set.iter().map(FPConfig::name).eq(names));
        assert_eq!(
            (set.bits(), set.len(), set.is_empty()),
            (bits, bits.count_ones() as usize, bits == 0)
        );
        assert_eq!(set.contains(FPConfig::ROUND_TO_INF), bits & 16 != 0);
    }
}
