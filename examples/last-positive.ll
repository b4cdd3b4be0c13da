; The last positive lane of a vector, or 0 if there is none.
;   egc compile -mtriple=x86_64-unknown-linux examples/last-positive.ll -o -

define i16 @last_positive(<8 x i16> %values) {
  %positive = icmp sgt <8 x i16> %values, zeroinitializer
  %last = call i16 @llvm.experimental.vector.extract.last.active.v8i16(<8 x i16> %values, <8 x i1> %positive, i16 0)
  ret i16 %last
}
