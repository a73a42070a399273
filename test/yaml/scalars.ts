/** Plain scalars that YAML 1.1, YAML 1.2 and Go's library may each read differently. */
export const SCALARS =
  `yes Off y N tRUE ~ Null nULL 0755 0o755 089 0x1F -0x1f +0b11 0X1f 1_000 1_ _1 1e3 1E+3 1.5 1. .5 -.5 +1 1:30 . e1 = 2024-01-02
  1.2.3 1e 123e4567 0x 0b2 -0 007 1,000 <<`.split(/\s+/);
