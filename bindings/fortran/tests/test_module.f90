! Every procedure of the module, against the intrinsic matmul. The data are whole numbers, so results are exact.
program test_module
    use, intrinsic :: iso_c_binding
    use crossgemm
    implicit none

    ! All different, so that two arguments cannot change places unnoticed.
    integer, parameter :: m = 5, n = 3, k = 4, lda = 6, ldb = 7, ldc = 8, batch = 2
    integer(c_int64_t), parameter :: stride_a = lda*k, stride_b = ldb*n, stride_c = ldc*n
    integer, parameter :: dp = c_double, sp = c_float, col = GEMM_COL_MAJOR, no = GEMM_NO_TRANS
    complex(dp), parameter :: alpha = (2, -1), beta = (3, 2)

    integer, parameter :: types(4) = [GEMM_TYPE_COMPLEX_F64, GEMM_TYPE_COMPLEX_F32, GEMM_TYPE_F64, GEMM_TYPE_F32]
    ! Every step with these factors is exact, also for their real parts. The diagonals hold powers of two.
    complex(dp), parameter :: lower_factor(k, k) = reshape([complex(dp) :: 4, (1, 1), (-2, 1), 1, 0, 4, (2, -1), (-1, 2), &
                                                            0, 0, 4, (1, -1), 0, 0, 0, 4], [k, k])/4
    complex(dp), parameter :: upper_factor(k, k) = reshape([complex(dp) :: 2, 0, 0, 0, (3, 1), 4, 0, 0, &
                                                            (1, -2), (5, 1), 1, 0, (-1, 1), 2, (2, 3), 8], [k, k])
    ! Row i of the matrix is row shuffle(i) of L U, and these are the swaps that undo that.
    integer, parameter :: shuffle(k) = [2, 4, 1, 3], swaps(k) = [3, 3, 4, 4]

    complex(dp), target :: a(lda, k, batch), b(ldb, n, batch), c(ldc, n, batch)
    type(gemm_context) :: ctx
    integer :: checks = 0

    a = reshape(whole_numbers(size(a)), shape(a))
    b = reshape(whole_numbers(size(b)), shape(b))
    c = reshape(whole_numbers(size(c)), shape(c))

    call test_complex_f64()
    call ok(gemm_create(ctx, -1))
    call test_complex_f32()
    call test_real_f64()
    call test_real_f32()
    call test_f16()
    call test_bf16()
    call test_orders_and_ops()
    call test_blocks_and_sections()
    call test_device_addresses()
    call test_offload_regions()
    call test_level3()
    call test_lu()
    call test_cholesky()
    call test_factors_in_device_memory()
    call test_factorisations_that_fail()
    call test_described_factorisation()
    call test_mixed()
    call test_group()
    call test_prepared()
    call test_settings()
    call test_tolerance()
    call test_errors()
    call gemm_destroy(ctx)
    call check(.not. c_associated(ctx%handle), "a destroyed context is the default one")
    print "(i0, 3a)", checks, " checks passed on the ", gemm_backend(), " backend"

contains

    function whole_numbers(count) result(numbers)
        integer, intent(in) :: count
        complex(dp) :: numbers(count)
        real(dp) :: parts(2, count)
        call random_number(parts)
        numbers = cmplx(floor(8*parts(1, :)) + 1, floor(17*parts(2, :)) - 8, dp)
    end function

    subroutine check(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        checks = checks + 1
        if (.not. holds) error stop "failed: "//what
    end subroutine

    subroutine ok(status)
        integer, intent(in) :: status
        if (status /= GEMM_SUCCESS) error stop gemm_last_error()
    end subroutine

    function updated(left, right, old, alpha, beta) result(new)
        complex(dp), intent(in) :: left(:, :), right(:, :), old(:, :), alpha, beta
        complex(dp) :: new(ldc, n)
        new = old
        new(:m, :) = alpha*matmul(left(:m, :), right(:k, :)) + beta*old(:m, :)
    end function

    ! Each type's test updates the first matrix alone, then both by strides, then both through reversed tables.
    function after_three_calls(a, b, c, alpha, beta) result(z)
        complex(dp), intent(in) :: a(:, :, :), b(:, :, :), c(:, :, :), alpha, beta
        complex(dp) :: z(ldc, n, batch)
        integer :: i
        z = c
        z(:, :, 1) = updated(a(:, :, 1), b(:, :, 1), z(:, :, 1), alpha, beta)
        do i = 1, batch
            z(:, :, i) = updated(a(:, :, i), b(:, :, i), z(:, :, i), alpha, beta)
            z(:, :, i) = updated(a(:, :, batch + 1 - i), b(:, :, i), z(:, :, i), alpha, beta)
        end do
    end function

    subroutine check_real(z, what)
        real(dp), intent(in) :: z(:, :, :)
        character(*), intent(in) :: what
        call check(all(z == after_three_calls(cmplx(real(a), 0, dp), cmplx(real(b), 0, dp), cmplx(real(c), 0, dp), &
                                              (2.0_dp, 0), (3.0_dp, 0))), what)
    end subroutine

    subroutine test_complex_f64()
        complex(dp), target :: x(lda, k, batch), y(ldb, n, batch), z(ldc, n, batch)
        x = a
        y = b
        z = c
        call ok(gemm_complex_f64(ctx, col, no, no, m, n, k, alpha, x, lda, y, ldb, beta, z, ldc))
        call ok(gemm_complex_f64_strided_batched(ctx, col, no, no, m, n, k, alpha, x, lda, stride_a, &
                                                 y, ldb, stride_b, beta, z, ldc, stride_c, batch))
        call ok(gemm_complex_f64_batched(ctx, col, no, no, m, n, k, alpha, [c_loc(x(1, 1, 2)), c_loc(x)], lda, &
                                         [c_loc(y), c_loc(y(1, 1, 2))], ldb, &
                                         beta, [c_loc(z), c_loc(z(1, 1, 2))], ldc, batch))
        call check(all(z == after_three_calls(a, b, c, alpha, beta)), "complex_f64")
    end subroutine

    subroutine test_complex_f32()
        complex(sp), target :: x(lda, k, batch), y(ldb, n, batch), z(ldc, n, batch)
        x = cmplx(a, kind=sp)
        y = cmplx(b, kind=sp)
        z = cmplx(c, kind=sp)
        call ok(gemm_complex_f32(ctx, col, no, no, m, n, k, (2.0, -1.0), x, lda, y, ldb, (3.0, 2.0), z, ldc))
        call ok(gemm_complex_f32_strided_batched(ctx, col, no, no, m, n, k, (2.0, -1.0), x, lda, stride_a, &
                                                 y, ldb, stride_b, (3.0, 2.0), z, ldc, stride_c, batch))
        call ok(gemm_complex_f32_batched(ctx, col, no, no, m, n, k, (2.0, -1.0), [c_loc(x(1, 1, 2)), c_loc(x)], lda, &
                                         [c_loc(y), c_loc(y(1, 1, 2))], ldb, &
                                         (3.0, 2.0), [c_loc(z), c_loc(z(1, 1, 2))], ldc, batch))
        call check(all(z == after_three_calls(a, b, c, alpha, beta)), "complex_f32")
    end subroutine

    subroutine test_real_f64()
        real(dp), target :: x(lda, k, batch), y(ldb, n, batch), z(ldc, n, batch)
        x = real(a)
        y = real(b)
        z = real(c)
        call ok(gemm_real_f64(ctx, col, no, no, m, n, k, 2.0_dp, x, lda, y, ldb, 3.0_dp, z, ldc))
        call ok(gemm_real_f64_strided_batched(ctx, col, no, no, m, n, k, 2.0_dp, x, lda, stride_a, &
                                              y, ldb, stride_b, 3.0_dp, z, ldc, stride_c, batch))
        call ok(gemm_real_f64_batched(ctx, col, no, no, m, n, k, 2.0_dp, [c_loc(x(1, 1, 2)), c_loc(x)], lda, &
                                      [c_loc(y), c_loc(y(1, 1, 2))], ldb, &
                                      3.0_dp, [c_loc(z), c_loc(z(1, 1, 2))], ldc, batch))
        call check_real(z, "real_f64")
    end subroutine

    subroutine test_real_f32()
        real(sp), target :: x(lda, k, batch), y(ldb, n, batch), z(ldc, n, batch)
        x = real(a, sp)
        y = real(b, sp)
        z = real(c, sp)
        call ok(gemm_real_f32(ctx, col, no, no, m, n, k, 2.0, x, lda, y, ldb, 3.0, z, ldc))
        call ok(gemm_real_f32_strided_batched(ctx, col, no, no, m, n, k, 2.0, x, lda, stride_a, &
                                              y, ldb, stride_b, 3.0, z, ldc, stride_c, batch))
        call ok(gemm_real_f32_batched(ctx, col, no, no, m, n, k, 2.0, [c_loc(x(1, 1, 2)), c_loc(x)], lda, &
                                      [c_loc(y), c_loc(y(1, 1, 2))], ldb, &
                                      3.0, [c_loc(z), c_loc(z(1, 1, 2))], ldc, batch))
        call check_real(real(z, dp), "real_f32")
    end subroutine

    ! A small positive whole number in a 16-bit format.
    elemental integer(c_int16_t) function bits_of(x, fraction_bits, bias)
        complex(dp), intent(in) :: x
        integer, intent(in) :: fraction_bits, bias
        bits_of = int((exponent(x%re) - 2 + bias + 2*fraction(x%re))*2**fraction_bits, c_int16_t)
    end function

    subroutine test_f16()
        type(gemm_half), target :: x(lda, k, batch), y(ldb, n, batch)
        real(sp), target :: z(ldc, n, batch)
        x%bits = bits_of(a, 10, 15)
        y%bits = bits_of(b, 10, 15)
        z = real(c, sp)
        call ok(gemm_f16_f32(ctx, col, no, no, m, n, k, 2.0, x, lda, y, ldb, 3.0, z, ldc))
        call ok(gemm_f16_f32_strided_batched(ctx, col, no, no, m, n, k, 2.0, x, lda, stride_a, &
                                             y, ldb, stride_b, 3.0, z, ldc, stride_c, batch))
        call ok(gemm_f16_f32_batched(ctx, col, no, no, m, n, k, 2.0, [c_loc(x(1, 1, 2)), c_loc(x)], lda, &
                                     [c_loc(y), c_loc(y(1, 1, 2))], ldb, &
                                     3.0, [c_loc(z), c_loc(z(1, 1, 2))], ldc, batch))
        call check_real(real(z, dp), "f16_f32")
    end subroutine

    subroutine test_bf16()
        type(gemm_bf16), target :: x(lda, k, batch), y(ldb, n, batch)
        real(sp), target :: z(ldc, n, batch)
        x%bits = bits_of(a, 7, 127)
        y%bits = bits_of(b, 7, 127)
        z = real(c, sp)
        call ok(gemm_bf16_f32(ctx, col, no, no, m, n, k, 2.0, x, lda, y, ldb, 3.0, z, ldc))
        call ok(gemm_bf16_f32_strided_batched(ctx, col, no, no, m, n, k, 2.0, x, lda, stride_a, &
                                              y, ldb, stride_b, 3.0, z, ldc, stride_c, batch))
        call ok(gemm_bf16_f32_batched(ctx, col, no, no, m, n, k, 2.0, [c_loc(x(1, 1, 2)), c_loc(x)], lda, &
                                      [c_loc(y), c_loc(y(1, 1, 2))], ldb, &
                                      3.0, [c_loc(z), c_loc(z(1, 1, 2))], ldc, batch))
        call check_real(real(z, dp), "bf16_f32")
    end subroutine

    subroutine test_orders_and_ops()
        complex(dp) :: x(m, k), y(k, n), z(m, n), rows(n, m)
        x = a(:m, :, 1)
        y = b(:k, :, 1)
        z = 0
        rows = 0
        call ok(gemm_complex_f64(ctx, col, GEMM_CONJ_TRANS, GEMM_TRANS, m, n, k, alpha, transpose(x), k, &
                                 transpose(y), n, beta, z, m))
        call check(all(z == alpha*matmul(conjg(x), y)), "transposes")
        call ok(gemm_complex_f64(ctx, GEMM_ROW_MAJOR, no, GEMM_CONJ, m, n, k, alpha, transpose(x), k, &
                                 transpose(y), n, beta, rows, n))
        call check(all(transpose(rows) == alpha*matmul(x, conjg(y))), "row-major")
    end subroutine

    subroutine test_blocks_and_sections()
        complex(dp) :: by_element(ldc, n), by_section(ldc, n), expected(ldc, n)
        by_element = c(:, :, 1)
        by_section = by_element
        expected = by_element
        expected(3:m + 2, :) = alpha*matmul(a(2:, :, 2), b(4:, :, 1)) + beta*expected(3:m + 2, :)
        call ok(gemm_complex_f64(ctx, col, no, no, m, n, k, alpha, a(2, 1, 2), lda, b(4, 1, 1), ldb, &
                                 beta, by_element(3, 1), ldc))
        call check(all(by_element == expected), "blocks named by their first element")
        call ok(gemm_complex_f64(ctx, col, no, no, m, n, k, alpha, a(2:, :, 2), m, b(4:, :, 1), k, &
                                 beta, by_section(3:m + 2, :), m))
        call check(all(by_section == expected), "sections")
    end subroutine

    subroutine test_device_addresses()
        complex(dp), target :: z(ldc, n)
        complex(dp), pointer :: device_a(:, :, :), device_z(:, :)
        type(c_ptr) :: address_a, address_z
        z = c(:, :, 1)
        call ok(gemm_malloc(ctx, address_a, c_sizeof(a)))
        call ok(gemm_malloc(ctx, address_z, c_sizeof(z)))
        call ok(gemm_copy(ctx, address_a, c_loc(a), c_sizeof(a)))
        call ok(gemm_copy(ctx, address_z, c_loc(z), c_sizeof(z)))
        call c_f_pointer(address_a, device_a, shape(a))
        call c_f_pointer(address_z, device_z, shape(z))
        call ok(gemm_complex_f64(ctx, col, no, no, m, n, k, alpha, device_a, lda, b, ldb, beta, device_z, ldc))
        call ok(gemm_copy(ctx, c_loc(z), address_z, c_sizeof(z)))
        call check(all(z == updated(a(:, :, 1), b(:, :, 1), c(:, :, 1), alpha, beta)), "device addresses")
        call ok(gemm_free(ctx, address_a))
        call ok(gemm_free(ctx, address_z))
    end subroutine

    ! A compiler that does not offload runs these regions on the host's arrays.
    subroutine test_offload_regions()
        complex(dp) :: x(lda, k), y(ldb, n), z(ldc, n), once(ldc, n)
        x = a(:, :, 1)
        y = b(:, :, 1)
        z = c(:, :, 1)
        once = updated(x, y, z, alpha, beta)
        !$acc data copyin(x, y) copy(z)
        !$acc host_data use_device(x, y, z)
        call ok(gemm_complex_f64(ctx, col, no, no, m, n, k, alpha, x, lda, y, ldb, beta, z, ldc))
        !$acc end host_data
        call ok(gemm_synchronize(ctx))
        !$acc end data
        call check(all(z == once), "OpenACC")
        !$omp target data map(to: x, y) map(tofrom: z) use_device_addr(x, y, z)
        call ok(gemm_complex_f64(ctx, col, no, no, m, n, k, alpha, x, lda, y, ldb, beta, z, ldc))
        call ok(gemm_synchronize(ctx))
        !$omp end target data
        call check(all(z == updated(x, y, once, alpha, beta)), "OpenMP")
    end subroutine

    subroutine test_settings()
        type(gemm_context) :: own
        complex(dp) :: z(ldc, n)
        z = 0
        call ok(gemm_create(own, 0))
        call check(gemm_last_method(own) == "none", "the method of a new context")
        call ok(gemm_set_stream(own, c_null_ptr))
        call ok(gemm_set_workspace_limit(own, 2_c_size_t**33))
        call ok(gemm_set_math(own, GEMM_MATH_INTEGER))
        call ok(gemm_complex_f64(own, col, no, no, m, n, k, alpha, a, lda, b, ldb, beta, z, ldc))
        call check(all(z(:m, :) == alpha*matmul(a(:m, :, 1), b(:k, :, 1))), "the integer mode")
        call check(gemm_last_method(own) /= "none", "the method after a product")
        call gemm_destroy(own)
    end subroutine

    subroutine test_level3()
        integer, parameter :: z = GEMM_TYPE_COMPLEX_F64, lower = GEMM_LOWER
        complex(dp), target :: x(ldc, n), one, scale
        complex(dp) :: p(n, n), q(n, n), t(n, n), d(n, n)
        logical :: below(n, n)
        integer :: i, j
        type(c_ptr) :: s, pa, pb, px, p1
        one = 1
        scale = 2
        s = c_loc(scale); p1 = c_loc(one); pa = c_loc(a); pb = c_loc(b); px = c_loc(x)
        below = reshape([((i > j, i=1, n), j=1, n)], [n, n])
        p = a(:n, :n, 1)
        q = b(:n, :n, 1)
        t = merge(p, 0*p, below)
        d = merge(0*p, p, below .or. transpose(below))

        x = 0
        call ok(gemm_herk(ctx, z, col, lower, no, n, 2, s, pa, lda, p1, px, ldc))
        call ok(gemm_syrk(ctx, z, col, lower, GEMM_TRANS, n, 2, p1, pa, lda, s, px, ldc))
        call check(all(x(:n, :) == 4*matmul(p(:, :2), conjg(transpose(p(:, :2)))) + matmul(transpose(p(:2, :)), p(:2, :)) &
                       .or. transpose(below)), "herk and syrk")
        x = 0
        call ok(gemm_her2k(ctx, z, col, lower, no, n, n, s, pa, lda, pb, ldb, p1, px, ldc))
        call ok(gemm_syr2k(ctx, z, col, lower, no, n, n, p1, pa, lda, pb, ldb, s, px, ldc))
        call check(all(x(:n, :) == 4*(matmul(p, conjg(transpose(q))) + matmul(q, conjg(transpose(p)))) + &
                       matmul(p, transpose(q)) + matmul(q, transpose(p)) .or. transpose(below)), "her2k and syr2k")
        x = 0
        call ok(gemm_hemm(ctx, z, col, GEMM_LEFT, lower, n, 2, s, pa, lda, pb, ldb, p1, px, ldc))
        call check(all(x(:n, :2) == 2*matmul(t + real(d) + conjg(transpose(t)), q(:, :2))), "hemm")
        x = 0
        call ok(gemm_symm(ctx, z, col, GEMM_RIGHT, lower, 2, n, s, pa, lda, pb, ldb, p1, px, ldc))
        call check(all(x(:2, :) == 2*matmul(q(:2, :), t + d + transpose(t))), "symm")
        x(:n, :) = q
        call ok(gemm_trmm(ctx, z, col, GEMM_LEFT, lower, no, GEMM_UNIT, n, 2, s, pa, lda, px, ldc))
        call check(all(x(:n, :2) == 2*(q(:, :2) + matmul(t, q(:, :2)))), "trmm")
        call ok(gemm_trsm(ctx, z, col, GEMM_LEFT, lower, no, GEMM_UNIT, n, 2, s, pa, lda, px, ldc))
        call check(all(x(:n, :2) == 4*q(:, :2)), "trsm")
        call ok(gemm_trmm(ctx, z, col, GEMM_LEFT, lower, no, GEMM_UNIT, n, 2, p1, pa, lda, px, ldc))
        call ok(gemm_trsm_strided_batched(ctx, z, col, GEMM_LEFT, lower, no, GEMM_UNIT, n, 1, p1, pa, lda, 0_c_int64_t, &
                                          px, ldc, int(ldc, c_int64_t), 2))
        call check(all(x(:n, :2) == 4*q(:, :2)), "strided trsm")
        call ok(gemm_trmm(ctx, z, col, GEMM_LEFT, lower, no, GEMM_UNIT, n, 2, p1, pa, lda, px, ldc))
        call ok(gemm_trsm_batched(ctx, z, col, GEMM_LEFT, lower, no, GEMM_UNIT, n, 1, p1, [pa, pa], lda, &
                                  [px, c_loc(x(1, 2))], ldc, 2))
        call check(all(x(:n, :2) == 4*q(:, :2)), "batched trsm")
        call ok(gemm_multiply(ctx, gemm_product(type=z, order=col, op_a=no, op_b=no, fill=GEMM_UPPER, m=n, n=n, k=n, alpha=s, &
                                                a=pa, lda=lda, b=pb, ldb=ldb, beta=p1, c=px, ldc=ldc)))
        call check(all(x(:n, :2) == 4*q(:, :2) + merge(0*q(:, :2), 2*matmul(p, q(:, :2)), below(:, :2))), "a description")
    end subroutine

    ! The matrix, or its real part for a real type.
    function in_type(type, x) result(y)
        integer, intent(in) :: type
        complex(dp), intent(in) :: x(:, :)
        complex(dp) :: y(size(x, 1), size(x, 2))
        y = x
        if (type == GEMM_TYPE_F64 .or. type == GEMM_TYPE_F32) y = real(x)
    end function

    ! The memory of an array of that type and leading dimension, whose first rows are x.
    function stored(type, x, ld) result(words)
        integer, intent(in) :: type, ld
        complex(dp), intent(in) :: x(:, :)
        integer(c_int64_t) :: words(2*ldc*k)
        complex(dp) :: padded(ld, size(x, 2))
        padded = 7
        padded(:size(x, 1), :) = x
        words = 0
        select case (type)
        case (GEMM_TYPE_COMPLEX_F64)
            words(:2*size(padded)) = transfer(padded, words)
        case (GEMM_TYPE_COMPLEX_F32)
            words(:size(padded)) = transfer(cmplx(padded, kind=sp), words)
        case (GEMM_TYPE_F64)
            words(:size(padded)) = transfer(real(padded), words)
        case default
            words(:size(padded)/2) = transfer(real(padded, sp), words)
        end select
    end function

    ! Compares values and not bits, since a zero may have either sign.
    logical function holds(type, words, x, ld)
        integer, intent(in) :: type, ld
        integer(c_int64_t), intent(in) :: words(:)
        complex(dp), intent(in) :: x(:, :)
        if (type == GEMM_TYPE_COMPLEX_F64 .or. type == GEMM_TYPE_F64) then
            holds = all(transfer(words, [0.0_dp]) == transfer(stored(type, x, ld), [0.0_dp]))
        else
            holds = all(transfer(words, [0.0_sp]) == transfer(stored(type, x, ld), [0.0_sp]))
        end if
    end function

    function shuffled_product(type) result(matrix)
        integer, intent(in) :: type
        complex(dp) :: matrix(k, k), l(k, k), u(k, k)
        l = in_type(type, lower_factor)
        u = in_type(type, upper_factor)
        matrix = matmul(l, u)
        matrix = matrix(shuffle, :)
    end function

    function both_factors(type) result(matrix)
        integer, intent(in) :: type
        complex(dp) :: matrix(k, k)
        integer :: i
        matrix = in_type(type, lower_factor + upper_factor)
        do i = 1, k
            matrix(i, i) = upper_factor(i, i)
        end do
    end function

    subroutine test_lu()
        integer(c_int64_t), target :: factors(2*ldc*k), sides(2*ldc*k)
        complex(dp) :: matrix(k, k), x(k, n)
        integer(c_int32_t) :: pivots(k), info
        integer :: i
        do i = 1, size(types)
            associate (type => types(i))
                matrix = shuffled_product(type)
                x = in_type(type, b(:k, :, 1))
                factors = stored(type, matrix, lda)
                info = -1
                call ok(gemm_getrf(ctx, type, col, k, k, c_loc(factors), lda, pivots, info))
                call check(holds(type, factors, both_factors(type), lda) .and. all(pivots == swaps) .and. info == 0, "getrf")
                sides = stored(type, matmul(matrix, x), ldc)
                call ok(gemm_getrs(ctx, type, col, no, k, n, c_loc(factors), lda, pivots, c_loc(sides), ldc))
                call check(holds(type, sides, x, ldc), "getrs")
                sides = stored(type, matmul(conjg(transpose(matrix)), x), ldc)
                call ok(gemm_getrs(ctx, type, col, GEMM_CONJ_TRANS, k, n, c_loc(factors), lda, pivots, c_loc(sides), ldc))
                call check(holds(type, sides, x, ldc), "getrs with the adjoint")
                factors = stored(type, matrix(:, :n), lda)
                call ok(gemm_getrf(ctx, type, col, k, n, c_loc(factors), lda, pivots))
                call check(all(pivots(:n) == swaps(:n)), "the pivots of a tall matrix, without an info")
                factors = stored(type, transpose(matrix), lda)
                call ok(gemm_getrf(ctx, type, GEMM_ROW_MAJOR, k, k, c_loc(factors), lda, pivots))
                call check(holds(type, factors, transpose(both_factors(type)), lda), "row-major getrf")
            end associate
        end do
    end subroutine

    subroutine test_cholesky()
        integer(c_int64_t), target :: factor(2*ldc*k), sides(2*ldc*k)
        complex(dp) :: u(k, k), matrix(k, k), x(k, n)
        logical :: below(k, k)
        integer(c_int32_t) :: info
        integer :: i, j
        below = reshape([((i > j, i=1, k), j=1, k)], [k, k])
        do i = 1, size(types)
            associate (type => types(i))
                u = in_type(type, upper_factor)
                matrix = matmul(conjg(transpose(u)), u)
                x = in_type(type, b(:k, :, 1))
                factor = stored(type, matrix, lda)
                info = -1
                call ok(gemm_potrf(ctx, type, col, GEMM_UPPER, k, c_loc(factor), lda, info))
                call check(holds(type, factor, merge(matrix, u, below), lda) .and. info == 0, "upper potrf")
                factor = stored(type, matrix, lda)
                call ok(gemm_potrf(ctx, type, col, GEMM_LOWER, k, c_loc(factor), lda))
                call check(holds(type, factor, merge(matrix, conjg(transpose(u)), transpose(below)), lda), "lower potrf")
                sides = stored(type, matmul(matrix, x), ldc)
                call ok(gemm_potrs(ctx, type, col, GEMM_LOWER, k, n, c_loc(factor), lda, c_loc(sides), ldc))
                call check(holds(type, sides, x, ldc), "potrs")
            end associate
        end do
    end subroutine

    subroutine test_factors_in_device_memory()
        integer, parameter :: z = GEMM_TYPE_COMPLEX_F64
        complex(dp), target :: matrix(k, k), x(k, n)
        integer(c_int32_t), target :: numbers(k + 1)
        integer(c_int32_t), pointer :: device_numbers(:)
        type(c_ptr) :: address_a, address_x, address_numbers
        matrix = shuffled_product(z)
        x = matmul(matrix, b(:k, :, 1))
        numbers = -1
        call ok(gemm_malloc(ctx, address_a, c_sizeof(matrix)))
        call ok(gemm_malloc(ctx, address_x, c_sizeof(x)))
        call ok(gemm_malloc(ctx, address_numbers, c_sizeof(numbers)))
        call c_f_pointer(address_numbers, device_numbers, shape(numbers))
        call ok(gemm_copy(ctx, address_a, c_loc(matrix), c_sizeof(matrix)))
        call ok(gemm_copy(ctx, address_x, c_loc(x), c_sizeof(x)))
        call ok(gemm_copy(ctx, address_numbers, c_loc(numbers), c_sizeof(numbers)))
        call ok(gemm_getrf(ctx, z, col, k, k, address_a, k, device_numbers, device_numbers(k + 1)))
        call ok(gemm_getrs(ctx, z, col, no, k, n, address_a, k, device_numbers, address_x, k))
        call ok(gemm_copy(ctx, c_loc(x), address_x, c_sizeof(x)))
        call ok(gemm_copy(ctx, c_loc(numbers), address_numbers, c_sizeof(numbers)))
        call check(all(x == b(:k, :, 1)) .and. all(numbers == [swaps, 0]), "LU in device memory")

        matrix = matmul(conjg(transpose(upper_factor)), upper_factor)
        x = matmul(matrix, b(:k, :, 2))
        call ok(gemm_copy(ctx, address_a, c_loc(matrix), c_sizeof(matrix)))
        call ok(gemm_copy(ctx, address_x, c_loc(x), c_sizeof(x)))
        call ok(gemm_potrf(ctx, z, col, GEMM_UPPER, k, address_a, k, device_numbers(1)))
        call ok(gemm_potrs(ctx, z, col, GEMM_UPPER, k, n, address_a, k, address_x, k))
        call ok(gemm_copy(ctx, c_loc(x), address_x, c_sizeof(x)))
        call ok(gemm_copy(ctx, c_loc(numbers), address_numbers, c_sizeof(numbers)))
        call check(all(x == b(:k, :, 2)) .and. numbers(1) == 0, "Cholesky in device memory")
        call ok(gemm_free(ctx, address_a))
        call ok(gemm_free(ctx, address_x))
        call ok(gemm_free(ctx, address_numbers))
    end subroutine

    subroutine test_factorisations_that_fail()
        real(dp), target :: matrix(2, 2), x(2)
        integer(c_int32_t) :: pivots(2), info
        matrix = reshape([1, 2, 2, 4], [2, 2])
        call ok(gemm_getrf(ctx, GEMM_TYPE_F64, col, 2, 2, c_loc(matrix), 2, pivots, info))
        call check(info == 2, "a singular matrix")
        matrix = reshape([-1, 2, 2, 4], [2, 2])
        call ok(gemm_potrf(ctx, GEMM_TYPE_F64, col, GEMM_LOWER, 2, c_loc(matrix), 2, info))
        call check(info == 1, "an indefinite matrix")
        call check(gemm_getrs(ctx, GEMM_TYPE_F64, col, no, 2, -1, c_loc(matrix), 2, pivots, c_loc(x), 2) == &
                   GEMM_INVALID_ARGUMENT, "a bad nrhs")
        call check(index(gemm_last_error(), "nrhs = -1") == 1, "the text of a bad nrhs")
    end subroutine

    ! This reaches the last fields of a gemm_product.
    subroutine test_described_factorisation()
        complex(dp), target :: matrix(k, k)
        integer(c_int64_t), target :: pivots(k)
        integer(c_int32_t), target :: info
        matrix = shuffled_product(GEMM_TYPE_COMPLEX_F64)
        info = -1
        call ok(gemm_multiply(ctx, gemm_product(routine=GEMM_ROUTINE_GETRF, flags=GEMM_WIDE_PIVOTS, order=col, m=k, n=k, &
                                                a=c_loc(matrix), lda=k, c=c_loc(matrix), ldc=k, &
                                                pivots=c_loc(pivots), info=c_loc(info))))
        call check(all(matrix == both_factors(GEMM_TYPE_COMPLEX_F64)) .and. all(pivots == swaps) .and. info == 0, &
                   "a described LU with wide pivots")
    end subroutine

    subroutine test_mixed()
        complex(dp), target :: z(ldc, n), scalars(2)
        real(dp), target :: x(size(a, 1), size(a, 2)), y(size(b, 1), size(b, 2))
        type(gemm_product) :: product
        x = real(a(:, :, 1))
        y = real(b(:, :, 1))
        scalars = [alpha, beta]
        z = c(:, :, 1)
        product = gemm_product(flags=GEMM_REAL_A, order=col, op_a=no, op_b=no, m=m, n=n, k=k, alpha=c_loc(scalars(1)), &
                               a=c_loc(x), lda=lda, b=c_loc(b(1, 1, 1)), ldb=ldb, beta=c_loc(scalars(2)), c=c_loc(z), ldc=ldc)
        call ok(gemm_multiply(ctx, product))
        call check(all(z == updated(cmplx(x, 0, dp), b(:, :, 1), c(:, :, 1), alpha, beta)), "real times complex")
        z = c(:, :, 1)
        product%flags = GEMM_REAL_B
        product%a = c_loc(a(1, 1, 1))
        product%b = c_loc(y)
        call ok(gemm_multiply(ctx, product))
        call check(all(z == updated(a(:, :, 1), cmplx(y, 0, dp), c(:, :, 1), alpha, beta)), "complex times real")
    end subroutine

    subroutine test_group()
        complex(dp), target :: z(ldc, n, batch), scalars(2)
        type(gemm_product) :: products(batch)
        integer :: i
        z = c
        scalars = [alpha, beta]
        do i = 1, batch
            products(i) = gemm_product(order=col, op_a=no, op_b=no, m=m, n=n, k=k, alpha=c_loc(scalars(1)), a=c_loc(a(1, 1, i)), &
                                       lda=lda, b=c_loc(b(1, 1, i)), ldb=ldb, beta=c_loc(scalars(2)), c=c_loc(z(1, 1, i)), ldc=ldc)
        end do
        call ok(gemm_multiply_grouped(ctx, products, batch))
        do i = 1, batch
            call check(all(z(:, :, i) == updated(a(:, :, i), b(:, :, i), c(:, :, i), alpha, beta)), "a group")
        end do
    end subroutine

    subroutine test_prepared()
        complex(dp), target :: z(ldc, n), scalars(2)
        type(gemm_product) :: product
        z = c(:, :, 1)
        scalars = [alpha, beta]
        product = gemm_product(order=col, op_a=no, op_b=no, m=m, n=n, k=k, alpha=c_loc(scalars(1)), a=c_loc(a(1, 1, 1)), &
                               lda=lda, b=c_loc(b(1, 1, 1)), ldb=ldb, beta=c_loc(scalars(2)), c=c_loc(z), ldc=ldc)
        call ok(gemm_prepare(ctx, product, GEMM_RIGHT, product%prepared_b))
        call ok(gemm_multiply(ctx, product))
        call check(all(z == updated(a(:, :, 1), b(:, :, 1), c(:, :, 1), alpha, beta)), "a prepared operand")
        product%b = c_loc(b(1, 1, 2))
        call check(gemm_multiply(ctx, product) == GEMM_INVALID_ARGUMENT, "another array than the prepared one")
        call gemm_release(product%prepared_b)
        call ok(gemm_multiply(ctx, product))
    end subroutine

    subroutine test_tolerance()
        real(dp), parameter :: x(1) = 1 + 2.0_dp**(-40), one = 1, zero = 0, loose = 1.0e-3_dp
        type(gemm_context) :: own
        real(dp) :: tolerance, z(1)
        call ok(gemm_create(own, 0))
        call ok(gemm_get_tolerance(own, tolerance))
        call check(tolerance == 0, "the tolerance of a new context")
        call ok(gemm_set_math(own, GEMM_MATH_NORMWISE))
        call ok(gemm_real_f64(own, col, no, no, 1, 1, 1, one, x, 1, [one], 1, zero, z, 1))
        call check(all(z == x), "the normwise mode")
        call ok(gemm_set_tolerance(own, loose))
        call ok(gemm_get_tolerance(own, tolerance))
        call check(tolerance == loose, "the tolerance that was set")
        ! Only this mode is sure to drop the bits that the tolerance lets it drop.
        call ok(gemm_set_math(own, GEMM_MATH_REPRODUCIBLE))
        call ok(gemm_real_f64(own, col, no, no, 1, 1, 1, one, x, 1, [one], 1, zero, z, 1))
        call check(all(z == 1), "the reproducible mode")
        call gemm_destroy(own)
    end subroutine

    subroutine test_errors()
        type(gemm_context) :: none
        complex(dp) :: z(ldc, n)
        integer :: status
        z = c(:, :, 1)
        status = gemm_complex_f64(ctx, col, no, no, m, n, k, alpha, a, 3, b, ldb, beta, z, ldc)
        call check(status == GEMM_INVALID_ARGUMENT .and. all(z == c(:, :, 1)), "a bad lda")
        call check(gemm_last_error()//"." == "lda = 3, must be at least 5 (rows of A).", "the text of an error")
        call check(gemm_status_text(status) == "invalid argument", "the text of a status")
        call check(gemm_create(none, 9999) == GEMM_INVALID_ARGUMENT, "a bad device")
        call check(index(gemm_last_error(), "device = 9999") == 1, "the next error's text")
        call check(gemm_set_math(ctx, -1) == GEMM_INVALID_ARGUMENT, "a bad mode")
        call check(gemm_set_tolerance(ctx, -1.0_dp) == GEMM_INVALID_ARGUMENT, "a bad tolerance")
        call check(index(gemm_last_error(), "tolerance = -1") == 1, "the text of a bad tolerance")
    end subroutine
end program
