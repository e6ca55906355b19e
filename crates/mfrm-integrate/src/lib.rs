//! Quadrature over ability and Laplace over raters, with derivatives.
