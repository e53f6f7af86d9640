// The build compiles the kernel a second time, with 64 in place of 32.
export type Real = f32;
export type Whole = i32;
